/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The firmware's code that only an interrupt runs, as its instructions show. A sample does not
 * say that it is of an interrupt, and without an RTOS no variable does.
 */
#ifndef TOOLS_ANALYSIS_HANDLERS_H
#define TOOLS_ANALYSIS_HANDLERS_H

#include "firmware/imageset.h"

/* A zeroed one holds no code. */
struct handlers {
	/* private: */
	const struct imageset *images;
	/* What leads to each function, by its number. */
	__u8 *callers;
	/* The code in the vectors for IRQs and FIQs. */
	struct slot {
		__u64 start, end;
	} *slots;
	size_t slot_count;
};

/* It reads all the AArch64 code. */
void handlers_find(struct handlers *handlers, const struct imageset *images);
bool handlers_hold(const struct handlers *handlers, __u64 address);
void handlers_free(struct handlers *handlers);

#endif
