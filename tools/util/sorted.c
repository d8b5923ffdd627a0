// SPDX-License-Identifier: GPL-2.0
/* bsearch() finds only an equal key, and not the place between two. */

#include "util/sorted.h"

size_t count_keys_up_to(const void *array, size_t count, size_t size, size_t key_offset,
			__u64 limit)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const __u64 *key = array + middle * size + key_offset;

		if (*key <= limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
