/* SPDX-License-Identifier: GPL-2.0 */
/* From a halted core's registers and stack to its callers. No frame is guessed. */
#ifndef TOOLS_FIRMWARE_UNWIND_H
#define TOOLS_FIRMWARE_UNWIND_H

#include "firmware/frame-code.h"
#include "firmware/frame-info.h"
#include "firmware/imageset.h"

/* The firmware may have written anything here. */
struct snapshot {
	__u64 pc, sp, x29, x30;
	/* The stack from @sp up. It need not be aligned. */
	const void *bytes;
	size_t size;
};

/* Why a chain ends. */
enum chain_end {
	CHAIN_WHOLE,
	/* The next return address lies beyond the snapshot. */
	CHAIN_BEYOND_COPY,
	/* Nothing tells where it is. */
	CHAIN_UNDESCRIBED,
	/* It leads to no call in the images. */
	CHAIN_STRAY,
	CHAIN_TOO_DEEP,
	CHAIN_ENDS
};

struct unwinder {
	const struct imageset *images;
	/* private: by the number of the image, and of the function. */
	struct frame_info *info;
	struct frame_code *code;
};

void unwinder_open(struct unwinder *unwinder, const struct imageset *images);
void unwinder_close(struct unwinder *unwinder);
/*
 * Fills @chain with the PC, and then the address of each call that has yet to return.
 * @depth is the room there, at least 1, and then the number of addresses.
 */
enum chain_end unwind(struct unwinder *unwinder, const struct snapshot *snapshot, __u64 *chain,
		      size_t *depth);

#endif
