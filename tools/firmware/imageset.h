/* SPDX-License-Identifier: GPL-2.0 */
/* The images that one core runs. Their functions are numbered through, from 0. */
#ifndef TOOLS_FIRMWARE_IMAGESET_H
#define TOOLS_FIRMWARE_IMAGESET_H

#include "firmware/image.h"

/* More than any firmware has. It keeps a damaged recording from taking all memory. */
#define MAX_IMAGES 64

/* Addresses at which the core can run an image's code. Each needs one mapping in perf. */
struct range {
	__u64 start, end;
	/* The link address of @start. It is also the offset to give perf in the mapping. */
	__u64 linked_at;
	size_t image;
	/* Which of the image's copies to map: MAIN_COPY or OVERLAY_COPY. */
	int copy;
	/* Code can also run where it was loaded, before it is copied or the MMU is on. */
	bool is_load_address;
};

struct imageset {
	struct image *images;
	size_t count;
	/* Of all images. This is also the number for an address that is in none. */
	size_t function_count;
	/* By address, and with no overlap. */
	struct range *ranges;
	size_t range_count;
};

struct location {
	/* Both NULL if the address is in no function. */
	const struct image *image;
	const struct function *function;
	size_t number;
	/* From imageset_at(): the address in the image, without the bias. */
	__u64 linked_at;
};

/*
 * The set starts zeroed. The new image comes last, and the others may move in memory.
 * An image that overlaps another is refused, and the set stays as it was.
 */
int imageset_add(struct imageset *set, const char *path, __u64 bias);
/* The same for the value of --elf, which is FILE, FILE@+OFFSET or FILE@-OFFSET. */
int imageset_add_option(struct imageset *set, const char *text);
/* Adds what a recording has mapped: @size bytes at @address, from @offset in a kept copy. */
int imageset_add_mapping(struct imageset *set, const char *path, __u64 address, __u64 size,
			 __u64 offset);
void imageset_close(struct imageset *set);
/* @address is one at run time. */
struct location imageset_at(const struct imageset *set, __u64 address);
struct location imageset_function(const struct imageset *set, size_t number);

#endif
