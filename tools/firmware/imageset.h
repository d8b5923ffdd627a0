/* SPDX-License-Identifier: GPL-2.0 */
/* The images that one core runs. Their functions are numbered through, from 0. */
#ifndef TOOLS_FIRMWARE_IMAGESET_H
#define TOOLS_FIRMWARE_IMAGESET_H

#include "firmware/image.h"

struct imageset {
	struct image *images;
	size_t count;
	/* Of all images. This is also the number for an address that is in none. */
	size_t function_count;
};

struct location {
	/* Both NULL if the address is in no function. */
	const struct image *image;
	const struct function *function;
	size_t number;
};

/* The set starts zeroed. The new image comes last, and the others may move in memory. */
int imageset_add(struct imageset *set, const char *path, __u64 bias);
void imageset_close(struct imageset *set);
struct location imageset_at(const struct imageset *set, __u64 address);
struct location imageset_function(const struct imageset *set, size_t number);

#endif
