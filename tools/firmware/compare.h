/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether an image is the build that a core runs. A stale one has functions at the sampled
 * addresses too, so only the code in memory can expose it. But the right one differs from
 * memory as well: its code may be patched, copied, not loaded yet, or overwritten after use.
 */
#ifndef TOOLS_FIRMWARE_COMPARE_H
#define TOOLS_FIRMWARE_COMPARE_H

#include "firmware/image.h"

/* Whether a function has samples. One that ran just now must still be in memory. */
enum sampled { NOT_SAMPLED, SAMPLED_EARLIER, SAMPLED_JUST_NOW };

enum verdict {
	IMAGE_NOT_SAMPLED,
	/* error_message() says why. */
	IMAGE_NOT_COMPARED,
	IMAGE_MATCHES,
	/* One function differs. It may be patched, and if not, the others have not moved. */
	IMAGE_NEARLY_MATCHES,
	IMAGE_DIFFERS,
};

struct comparison {
	enum verdict verdict;
	/* The functions that differ by more than a patch, and the first of them. */
	size_t changed;
	const struct function *first_changed;
};

struct memory_reader {
	/* As memory_read(). */
	int (*read)(const void *context, bool cached, __u64 address, void *to, size_t size);
	const void *context;
};

/* Looks only at sections that have samples. @sampled has an entry for each function. */
struct comparison image_compare(const struct image *image, const enum sampled *sampled,
				const struct memory_reader *memory);

#endif
