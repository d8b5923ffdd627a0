/* SPDX-License-Identifier: GPL-2.0 */
/* From an address in an image to its line of source, and to the calls that were inlined there. */
#ifndef TOOLS_FIRMWARE_SOURCE_H
#define TOOLS_FIRMWARE_SOURCE_H

#include "firmware/image.h"

/* Both strings are safe to print. */
struct source_frame {
	char *function;
	/* NULL if the debug information does not give the line. */
	char *file;
	int line;
};

/* The innermost function comes first. Each other frame is where the one before was inlined. */
struct source_frames {
	struct source_frame *at;
	size_t count;
};

/* Return: no frame if @linked_at is in no function, and otherwise at least one. */
struct source_frames source_find(const struct image *image, __u64 linked_at);
/* The same for an address in that @function. Return: no frame if nothing describes it. */
struct source_frames source_find_in_kernel(Dwarf *dwarf, const char *function, __u64 address);
void source_free(struct source_frames *frames);

#endif
