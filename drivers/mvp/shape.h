/* SPDX-License-Identifier: GPL-2.0 */
/* What one event's missed programs would have counted, judged by programs of the same shape. */
#ifndef EXTPMU_MVP_SHAPE_H
#define EXTPMU_MVP_SHAPE_H

#include <linux/types.h>
#include <uapi/extpmu/mvp.h>

/* For a program that resembles no other, such as one that was cut short. */
#define MVP_NO_SHAPE		0
/* An event must have counted a shape this often before it can fill in for it. */
#define MVP_SHAPE_KNOWN		3
#define MVP_MAX_SHAPES		1024

/**
 * struct mvp_shape - the programs of one shape, as one event met them
 * @key: from mvp_shape_of(), or MVP_NO_SHAPE in a free slot
 * @known: how many it has ever counted, up to MVP_SHAPE_KNOWN
 * @least: the lowest of their counts
 * @most: the highest
 * @counted: how many it has counted since mvp_shapes_restart()
 * @sum: their counts
 * @missed: how many it has missed since then
 * @missed_ns: how long those took
 */
struct mvp_shape {
	u32 key, known;
	u64 least, most;
	u64 counted, sum;
	u64 missed, missed_ns;
};

/**
 * struct mvp_shapes - all the shapes that one event has met
 * @used: whether any program has been noted since mvp_shapes_restart()
 * @full: whether a shape has found no slot since then
 * @shapeless_ns: how long the missed programs took that have no slot
 * @slots: a hash table
 */
struct mvp_shapes {
	bool used, full;
	u64 shapeless_ns;
	struct mvp_shape slots[MVP_MAX_SHAPES];
};

/**
 * struct mvp_missed - an estimate for the programs that an event missed
 * @count: what those of known shapes would have counted
 * @error: how far that may be off
 * @unknown_ns: how long the others took
 */
struct mvp_missed {
	u64 count, error, unknown_ns;
};

u32 mvp_shape_of(const struct extpmu_mvp_run *run);
unsigned int mvp_shapes_known(struct mvp_shapes *shapes, u32 key);
void mvp_shapes_count(struct mvp_shapes *shapes, u32 key, u64 count);
void mvp_shapes_miss(struct mvp_shapes *shapes, u32 key, u64 ns);
struct mvp_missed mvp_shapes_estimate(const struct mvp_shapes *shapes);
void mvp_shapes_restart(struct mvp_shapes *shapes, bool relearn);

#endif
