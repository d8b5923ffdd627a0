/* SPDX-License-Identifier: GPL-2.0 */
/* Memory. Running out of it is the one failure that ends the tool from below cmd/. */
#ifndef TOOLS_UTIL_ALLOC_H
#define TOOLS_UTIL_ALLOC_H

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b) ({ typeof(a) _a = (a), _b = (b); (_a > _b) - (_a < _b); })

void *checked(void *allocation);
/* Return: @array, or a copy of it, with a zeroed element at index @count. */
void *grow_array(void *array, size_t count, size_t size);
void free_pointer(void *pointer);
int compare_u64(const void *a, const void *b);

/* For a pointer that is freed when it goes out of scope. */
#define __autofree __attribute__((cleanup(free_pointer)))

#endif
