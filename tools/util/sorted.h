/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_UTIL_SORTED_H
#define TOOLS_UTIL_SORTED_H

#include <linux/types.h>
#include <stddef.h>

/*
 * Each element has a __u64 at @key_offset, by which the array is sorted.
 * Return: how many elements have a key of at most @limit
 */
size_t count_keys_up_to(const void *array, size_t count, size_t size, size_t key_offset,
			__u64 limit);

#endif
