/* SPDX-License-Identifier: GPL-2.0 */
/* The places of one interval's samples, and each function's share of them. */
#ifndef TOOLS_LIVE_HITS_H
#define TOOLS_LIVE_HITS_H

#include "live/report.h"

/* It starts zeroed, and keeps its memory for the next interval. */
struct hits {
	struct place *at;
	size_t count;

	/* private: */
	size_t room;
};

void hits_add(struct hits *hits, const struct place *place);
/* Leaves the firmware's places only their addresses. */
void hits_drop_names(struct hits *hits);
/* Fills @functions, and changes the order of the hits. */
void hits_share_out(struct shares *functions, struct hits *hits);
void hits_free(struct hits *hits);

#endif
