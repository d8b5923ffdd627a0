// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

void *checked(void *allocation)
{
	if (!allocation) {
		fputs("extpmu: out of memory\n", stderr);
		exit(1);
	}
	return allocation;
}

/* The room doubles whenever the count reaches a power of two. */
void *grow_array(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = checked(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

int compare_u64(const void *a, const void *b)
{
	return COMPARE(*(const __u64 *)a, *(const __u64 *)b);
}
