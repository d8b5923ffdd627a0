/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether some sampled addresses make one small loop. That is a short run of code in one
 * function, and the few functions that it calls, such as a register's accessor or a delay.
 * Two loops that take turns are not one, however close together they lie.
 */
#ifndef TOOLS_ANALYSIS_LOOP_H
#define TOOLS_ANALYSIS_LOOP_H

#include "profile/atlas.h"

#define MAX_LOOP_ADDRESSES	128
#define MAX_LOOP_BYTES		256
#define MAX_LOOP_FUNCTIONS	6

struct loop {
	/* One of its places, in the outermost function that was sampled. */
	struct place home;
	/* Its first and last instruction there. Some may have no sample. */
	__u64 first, last;
	/* Whether its instructions could be read, and which of these they have. */
	bool is_decoded, has_wfi, has_wfe, has_exit;
};

enum loop_fit {
	ONE_LOOP,
	/* A further address may still join them, by being the loop that calls them. */
	NOT_ONE_LOOP,
	TOO_LARGE,
};

/* Sorts the @places, of which there is at least one. It sets @loop only for ONE_LOOP. */
enum loop_fit loop_find(struct loop *loop, struct atlas *atlas, struct place *places, size_t count);

#endif
