// SPDX-License-Identifier: GPL-2.0
/* Random programs: well-formed ones, and ones that try to leave their buffer. */

#include <stdlib.h>

#include "harness.h"

#define MAX_NESTING 4

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static bool one_in(unsigned int chances)
{
	return !below(chances);
}

/* The bytes that an array reaches before its offset, and from there on. */
struct reach {
	int before, after;
};

static struct reach random_shape(struct extpmu_mvp_array *array, int max_length, int max_stride)
{
	static const struct {
		enum element element;
		int size;
	} kinds[] = {
		{ UINT8, 1 }, { INT8, 1 }, { BINARY16, 2 },
		{ UINT8 | PAIR, 2 }, { INT8 | PAIR, 2 }, { BINARY16 | PAIR, 4 },
	};
	int kind = below(6), size = kinds[kind].size;
	struct reach reach = { 0, size };

	for (int dim = 0; dim < EXTPMU_MVP_DIMS; dim++) {
		int length = 1 + below(max_length), stride = below(2 * max_stride) - max_stride;

		array->dim[dim] = DIM(length, stride);
		*(stride < 0 ? &reach.before : &reach.after) += (length - 1) * abs(stride) * size;
	}
	array->dim[0] |= kinds[kind].element;
	return reach;
}

static __u32 random_stream(void)
{
	return one_in(2) ? 0 : LOAD0(below(8), below(EXTPMU_MVP_ARRAYS), below(8));
}

static struct extpmu_mvp_instruction random_instruction(void)
{
	static const enum operation operations[] = {
		NOOP, CLEAR, COPY, ADDR, ADDC, MAX2A, MULC, MULR2A, SQRMAGC2, MACC, AACC, MAXAC2,
		CLIP2A, MACR2A,
	};

	return (struct extpmu_mvp_instruction) {
		.operands = random() & 0x70f7f7f7,
		.streams = random_stream() | random_stream() << 10 | random_stream() << 20,
		.control = OP(one_in(4) ? NOOP : operations[below(14)]),
	};
}

struct extpmu_mvp_run random_program(struct implied *implied)
{
	int length = 1 + below(EXTPMU_MVP_INSTRUCTIONS), open[MAX_NESTING], depth = 0, loops = 0;
	struct extpmu_mvp_run run = { .options = below(8) << 1 };
	struct extpmu_mvp_program *program = &run.program;
	__u64 executions = 1;

	for (int i = 0; i < EXTPMU_MVP_REGISTERS; i++)
		program->registers[i] = random();
	/* Close together, so that loads meet stores. */
	for (int i = 0; i < EXTPMU_MVP_ARRAYS; i++) {
		random_shape(&program->arrays[i], 6, 4);
		program->arrays[i].offset = BUFFER_SIZE / 2 + 4 * below(4);
	}

	*implied = (struct implied) {};
	for (int pc = 0; pc < length; pc++) {
		struct extpmu_mvp_instruction instruction = random_instruction();
		bool is_noop = instruction.control == OP(NOOP), is_last = pc == length - 1;

		while (loops < EXTPMU_MVP_LOOPS && depth < MAX_NESTING && one_in(2)) {
			program->loops[loops].cfg = below(6) | (random() & 0x77777000);
			program->loops[loops].rst = random() & random() & 0x77777000;
			executions *= (program->loops[loops].cfg & 0x3ff) + 1;
			instruction.control |= BEGIN(loops);
			open[depth++] = loops++;
		}
		implied->instructions += executions;
		implied->noops += is_noop ? executions : 0;
		while (depth && (is_last || one_in(3))) {
			instruction.control |= END(open[--depth]);
			executions /= (program->loops[open[depth]].cfg & 0x3ff) + 1;
		}
		instruction.control |= is_last ? ENDPROG : 0;
		program->instructions[pc] = instruction;
	}
	return run;
}

/* Hard against one end of the buffer, and now and then just past it. */
static void place_at_an_edge(struct extpmu_mvp_array *array)
{
	int overshoot = one_in(20) ? 1 << below(4) : 0;
	struct reach reach;

	do
		reach = random_shape(array, 1 + below(3), 2048 >> below(8));
	while (reach.before + reach.after > BUFFER_SIZE);

	array->offset = one_in(2) ? reach.before - overshoot :
				    BUFFER_SIZE - reach.after + overshoot;
}

struct extpmu_mvp_run hostile_program(void)
{
	struct implied implied;
	struct extpmu_mvp_run run = random_program(&implied);
	struct extpmu_mvp_program *program = &run.program;
	struct extpmu_mvp_array *victim = &program->arrays[below(EXTPMU_MVP_ARRAYS)];
	struct extpmu_mvp_instruction *first = &program->instructions[0];

	for (int i = 0; i < EXTPMU_MVP_ARRAYS; i++)
		place_at_an_edge(&program->arrays[i]);

	switch (below(16)) {
	case 0:
		victim->offset = one_in(2) ? -below(BUFFER_SIZE) : random();
		break;
	case 1:
		victim->dim[below(EXTPMU_MVP_DIMS)] ^= 1u << below(32);
		break;
	case 2:
		first->streams = random() & 0x3fffffff;
		break;
	case 3:
		/* A fault leaves the indices, and the loops, halfway. */
		program->instructions[below(EXTPMU_MVP_INSTRUCTIONS)].control |= OP(0x1ff);
		break;
	case 4:
		first->control ^= 1u << below(16);
		break;
	}
	return run;
}
