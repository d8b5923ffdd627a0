// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "layers.h"

/* An int8 stands for value * scale + offset. */
struct scaling {
	_Float16 scale, offset;
};

static const struct scaling fc_input = { 1.0 / 256, 3.0 / 256 };
static const struct scaling add_left = { 0.75, 2.25 }, add_right = { 0.5, -4 };
static const struct scaling add_output = { 1.125, 1 };

/* Spreads the sums of random values over an int8's range. */
static struct scaling fc_output(const struct fc_layer *layer)
{
	return (struct scaling) { 3 / sqrt(layer->input.length), -2 };
}

static int8_t *values_of(const struct device *device, struct tensor tensor)
{
	return (int8_t *)device->buffer + tensor.offset;
}

static struct tensor new_tensor(struct device *device, unsigned int length)
{
	return (struct tensor) { device_reserve(device, length), length };
}

struct tensor random_tensor(struct device *device, unsigned int length)
{
	struct tensor tensor = new_tensor(device, length);

	for (unsigned int i = 0; i < length; i++)
		values_of(device, tensor)[i] = random();
	return tensor;
}

static void set_scaling(struct extpmu_mvp_program *program, int reg, struct scaling scaling)
{
	program->registers[reg] = pair_of(scaling.scale, scaling.scale);
	program->registers[reg + 1] = pair_of(scaling.offset, scaling.offset);
}

/* No layer writes its own input, so one that a signal has stopped can start again. */
static void submit(const struct device *device, struct extpmu_mvp_run *run)
{
	int error;

	do
		error = device_run(device, run);
	while (error == EINTR);
	if (error)
		errx(1, "the program failed: %s (flags %#x, fault status %#x)", strerror(error),
		     run->result.flags, run->result.fault_status);
}

/* One rounding, as in the ALU. */
static _Float16 muladd(double x, double y, double a)
{
	return x * y + a;
}

static _Float16 scaled(double value, struct scaling scaling)
{
	return muladd(value, scaling.scale, scaling.offset);
}

static int8_t to_int8(double value)
{
	return fmin(fmax(rint(value), INT8_MIN), INT8_MAX);
}

struct fc_layer fc_make(struct device *device, struct tensor input, unsigned int outputs)
{
	struct fc_layer layer = { .input = input };
	_Float16 *biases;

	layer.weights = random_tensor(device, input.length * outputs);
	layer.output = new_tensor(device, outputs);
	layer.biases = device_reserve(device, outputs * sizeof(*biases));
	biases = device->buffer + layer.biases;
	for (unsigned int i = 0; i < outputs; i++)
		biases[i] = (int8_t)random() / 4.0;
	return layer;
}

void fc_run(const struct device *device, const struct fc_layer *layer)
{
	enum { INPUTS, WEIGHTS, BIASES, OUTPUTS };
	enum { VALUE, WEIGHT, SUM, TEMP, IN_SCALE, IN_OFFSET, OUT_SCALE, OUT_OFFSET };
	__u32 pairs = layer->input.length / 2, outputs = layer->output.length;
	struct extpmu_mvp_run run = { .ip = (uintptr_t)__builtin_return_address(0), .program = {
		.arrays = {
			[INPUTS] = { layer->input.offset, { INT8 | PAIR, 0, DIM(pairs, 1) } },
			[WEIGHTS] = { layer->weights.offset,
				      { INT8 | PAIR, DIM(outputs, pairs), DIM(pairs, 1) } },
			[BIASES] = { layer->biases, { BINARY16, 0, DIM(outputs, 1) } },
			[OUTPUTS] = { layer->output.offset, { INT8, 0, DIM(outputs, 1) } },
		},
		.loops = { { TIMES(outputs) }, { TIMES(pairs) | ON_EXIT(WEIGHTS, 1) } },
		.instructions = {
			{ 0, LOAD0(SUM, BIASES, STEP(2)), OP(NOOP) | BEGIN(0) },
			{ OPERANDS(TEMP, VALUE, IN_SCALE, IN_OFFSET),
			  LOAD0(VALUE, INPUTS, STEP(2)) | LOAD1(WEIGHT, WEIGHTS, STEP(2)),
			  OP(MACR2A) | BEGIN(1) },
			{ OPERANDS(SUM, TEMP, WEIGHT, SUM), 0, OP(MACR2A) | END(1) },
			{ OPERANDS(TEMP, 0, 0, SUM), 0, OP(ADDR) },
			{ OPERANDS(VALUE, TEMP, OUT_SCALE, OUT_OFFSET),
			  STORE(VALUE, OUTPUTS, STEP(2)), OP(MACR2A) | END(0) | ENDPROG },
		},
	} };

	set_scaling(&run.program, IN_SCALE, fc_input);
	set_scaling(&run.program, OUT_SCALE, fc_output(layer));
	submit(device, &run);
}

unsigned int fc_errors(const struct device *device, const struct fc_layer *layer)
{
	const int8_t *weight = values_of(device, layer->weights);
	const int8_t *inputs = values_of(device, layer->input);
	const _Float16 *biases = device->buffer + layer->biases;
	unsigned int errors = 0;

	for (unsigned int n = 0; n < layer->output.length; n++) {
		_Float16 sums[2] = { biases[n], 0 };

		for (unsigned int k = 0; k < layer->input.length; k++)
			sums[k % 2] = muladd(scaled(inputs[k], fc_input), *weight++, sums[k % 2]);
		errors += values_of(device, layer->output)[n] !=
			  to_int8(scaled(muladd(sums[0], 1, sums[1]), fc_output(layer)));
	}
	return errors;
}

struct add_layer add_make(struct device *device, struct tensor left, struct tensor right)
{
	return (struct add_layer) { left, right, new_tensor(device, left.length) };
}

static int8_t add_on_cpu(const struct device *device, const struct add_layer *layer, __u32 i)
{
	_Float16 left = scaled(values_of(device, layer->left)[i], add_left);
	_Float16 right = scaled(values_of(device, layer->right)[i], add_right);

	return to_int8(scaled(muladd(left, 1, right), add_output));
}

static struct extpmu_mvp_program add_program(const struct add_layer *layer, __u32 first,
					     __u32 pairs)
{
	enum { LEFTS, RIGHTS, OUTPUTS };
	enum { L, R, L_SCALE, L_OFFSET, R_SCALE, R_OFFSET, OUT_SCALE, OUT_OFFSET };
	struct extpmu_mvp_program program = {
		.arrays = {
			[LEFTS] = { layer->left.offset + first, { INT8 | PAIR, 0, DIM(pairs, 1) } },
			[RIGHTS] = { layer->right.offset + first,
				     { INT8 | PAIR, 0, DIM(pairs, 1) } },
			[OUTPUTS] = { layer->output.offset + first,
				      { INT8 | PAIR, 0, DIM(pairs, 1) } },
		},
		.loops = { { TIMES(pairs) } },
		.instructions = {
			{ OPERANDS(L, L, L_SCALE, L_OFFSET), LOAD0(L, LEFTS, STEP(2)),
			  OP(MACR2A) | BEGIN(0) },
			{ OPERANDS(R, R, R_SCALE, R_OFFSET), LOAD0(R, RIGHTS, STEP(2)),
			  OP(MACR2A) },
			{ OPERANDS(L, L, 0, R), 0, OP(ADDC) },
			{ OPERANDS(R, L, OUT_SCALE, OUT_OFFSET), STORE(R, OUTPUTS, STEP(2)),
			  OP(MACR2A) | END(0) | ENDPROG },
		},
	};

	set_scaling(&program, L_SCALE, add_left);
	set_scaling(&program, R_SCALE, add_right);
	set_scaling(&program, OUT_SCALE, add_output);
	return program;
}

void add_run(const struct device *device, const struct add_layer *layer)
{
	struct extpmu_mvp_run run = { .ip = (uintptr_t)__builtin_return_address(0) };
	__u32 length = layer->output.length, last = length - 1;

	for (__u32 first = 0; first < last; first += 2 * MAX_LENGTH) {
		run.program = add_program(layer, first, MIN((length - first) / 2, MAX_LENGTH));
		submit(device, &run);
	}
	if (length % 2)
		values_of(device, layer->output)[last] = add_on_cpu(device, layer, last);
}

unsigned int add_errors(const struct device *device, const struct add_layer *layer)
{
	unsigned int errors = 0;

	for (unsigned int i = 0; i < layer->output.length; i++)
		errors += values_of(device, layer->output)[i] != add_on_cpu(device, layer, i);
	return errors;
}

struct extpmu_mvp_run noops(unsigned int inner, unsigned int middle, unsigned int outer)
{
	return (struct extpmu_mvp_run) { .program = {
		.loops = { { TIMES(outer) }, { TIMES(middle) }, { TIMES(inner) } },
		.instructions[0].control = BEGIN(0) | BEGIN(1) | BEGIN(2) |
					   END(0) | END(1) | END(2) | ENDPROG,
	} };
}
