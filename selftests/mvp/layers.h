/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two int8 layers, in the shapes for which the vendor has published cycle
 * counts. A layer's programs are credited to the function that runs it.
 */
#ifndef SELFTESTS_MVP_LAYERS_H
#define SELFTESTS_MVP_LAYERS_H

#include "device.h"

/* int8 values in the buffer. */
struct tensor {
	__u32 offset, length;
};

struct tensor random_tensor(struct device *device, unsigned int length);

/* Fully connected, with random weights: an even number of inputs, up to 2 * MAX_LENGTH. */
struct fc_layer {
	struct tensor input, weights, output;
	__u32 biases;
};

struct fc_layer fc_make(struct device *device, struct tensor input, unsigned int outputs);
void fc_run(const struct device *device, const struct fc_layer *layer);

struct add_layer {
	struct tensor left, right, output;
};

struct add_layer add_make(struct device *device, struct tensor left, struct tensor right);
void add_run(const struct device *device, const struct add_layer *layer);

/* Return: how many outputs differ from the CPU's. */
unsigned int fc_errors(const struct device *device, const struct fc_layer *layer);
unsigned int add_errors(const struct device *device, const struct add_layer *layer);

/* One NOOP, executed @inner * @middle * @outer times. */
struct extpmu_mvp_run noops(unsigned int inner, unsigned int middle, unsigned int outer);

#endif
