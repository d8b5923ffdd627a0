// SPDX-License-Identifier: GPL-2.0
/*
 * A program has no branches, so its data cannot change its counts. Programs of one shape
 * count differently only if something else uses the bus. The spread among those that were
 * counted shows how large that effect is.
 */

#include <linux/jhash.h>
#include <linux/kernel.h>
#include <linux/math.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "shape.h"

/* Arrays that start this close may share words, and a load then waits for a store. */
#define NEAR_BYTES	64
#define MAX_PROBES	32

static u32 hash_array(const struct extpmu_mvp_array *arrays, int number, u32 hash)
{
	const struct extpmu_mvp_array *array = &arrays[number];
	int other;

	/*
	 * Of the offset, only the alignment and the distance to nearby arrays affect the
	 * timing. Leaving out the rest gives all the tiles of a layer one shape.
	 */
	hash = jhash2(array->dim, EXTPMU_MVP_DIMS, hash + array->offset % sizeof(u32));
	for (other = 0; other < number; other++) {
		s32 distance = array->offset - arrays[other].offset;

		if (abs(distance) < NEAR_BYTES)
			hash = jhash_2words(distance, other, hash);
	}
	return hash;
}

/* Return: a key that is the same for programs that should count the same. */
u32 mvp_shape_of(const struct extpmu_mvp_run *run)
{
	const struct extpmu_mvp_program *program = &run->program;
	u32 hash = run->options;
	int i;

	for (i = 0; i < EXTPMU_MVP_ARRAYS; i++)
		hash = hash_array(program->arrays, i, hash);
	hash = jhash(program->loops, sizeof(program->loops), hash);
	hash = jhash(program->instructions, sizeof(program->instructions), hash);
	return hash == MVP_NO_SHAPE ? ~hash : hash;
}

/* Return: the slot of @key, which may be new, or NULL. */
static struct mvp_shape *find_slot(struct mvp_shapes *shapes, u32 key)
{
	unsigned int probe, step = upper_16_bits(key) | 1;

	if (key == MVP_NO_SHAPE)
		return NULL;

	shapes->used = true;
	for (probe = 0; probe < MAX_PROBES; probe++) {
		struct mvp_shape *shape = &shapes->slots[(key + probe * step) % MVP_MAX_SHAPES];

		if (shape->key == MVP_NO_SHAPE)
			shape->key = key;
		if (shape->key == key)
			return shape;
	}
	shapes->full = true;
	return NULL;
}

/* Return: how often the shape was counted, or MVP_SHAPE_KNOWN if more would not help. */
unsigned int mvp_shapes_known(struct mvp_shapes *shapes, u32 key)
{
	struct mvp_shape *shape = find_slot(shapes, key);

	return shape ? shape->known : MVP_SHAPE_KNOWN;
}

void mvp_shapes_count(struct mvp_shapes *shapes, u32 key, u64 count)
{
	struct mvp_shape *shape = find_slot(shapes, key);

	if (!shape)
		return;
	shape->least = shape->known ? min(shape->least, count) : count;
	shape->most = shape->known ? max(shape->most, count) : count;
	shape->known += shape->known < MVP_SHAPE_KNOWN;
	shape->counted++;
	shape->sum += count;
}

void mvp_shapes_miss(struct mvp_shapes *shapes, u32 key, u64 ns)
{
	struct mvp_shape *shape = find_slot(shapes, key);

	if (shape) {
		shape->missed++;
		shape->missed_ns += ns;
	} else {
		shapes->shapeless_ns += ns;
	}
}

static void fill_in(const struct mvp_shape *shape, struct mvp_missed *missed)
{
	u64 range = shape->most - shape->least, error = range * shape->missed;

	if (shape->counted) {
		u64 squared = mul_u64_u64_div_u64(shape->missed, shape->missed + shape->counted,
						  shape->counted);

		/* Three standard errors, since a deviation is at most half of the range. */
		error = min(error, 3 * range * (int_sqrt64(squared) + 1) / 2);
		missed->count += mul_u64_u64_div_u64(shape->sum, shape->missed, shape->counted);
	} else {
		missed->count += (shape->least + range / 2) * shape->missed;
	}
	missed->error += error;
}

struct mvp_missed mvp_shapes_estimate(const struct mvp_shapes *shapes)
{
	struct mvp_missed missed = { .unknown_ns = shapes->shapeless_ns };
	const struct mvp_shape *shape;

	if (!shapes->used)
		return missed;

	for (shape = shapes->slots; shape < shapes->slots + MVP_MAX_SHAPES; shape++) {
		if (shape->known < MVP_SHAPE_KNOWN)
			missed.unknown_ns += shape->missed_ns;
		else if (shape->missed)
			fill_in(shape, &missed);
	}
	return missed;
}

/**
 * mvp_shapes_restart() - begin a new estimate, and keep what is known of each shape
 * @shapes: the table
 * @relearn: the last estimate was useless, so drop what may have made it so: shapes
 *	that crowd out others, and ranges that one odd program has widened
 */
void mvp_shapes_restart(struct mvp_shapes *shapes, bool relearn)
{
	struct mvp_shape *shape;

	shapes->shapeless_ns = 0;
	if (!shapes->used)
		return;

	for (shape = shapes->slots; shape < shapes->slots + MVP_MAX_SHAPES; shape++) {
		if (relearn && shapes->full)
			shape->key = MVP_NO_SHAPE;
		if (relearn && (shapes->full ||
				(shape->known == MVP_SHAPE_KNOWN && shape->least != shape->most)))
			shape->known = 0;
		shape->counted = 0;
		shape->sum = 0;
		shape->missed = 0;
		shape->missed_ns = 0;
	}
	shapes->used = false;
	shapes->full = false;
}
