// SPDX-License-Identifier: GPL-2.0
/* As much of a C library as zlib needs. glibc's own needs Linux under it. */

#include <stdlib.h>
#include <string.h>

unsigned long __stack_chk_guard;

static _Alignas(16) char heap[512 * 1024];
static size_t heap_used, live_blocks;

void abort(void)
{
	for (;;)
		asm volatile("wfi");
}

void __stack_chk_fail(void)
{
	abort();
}

void *malloc(size_t size)
{
	void *block = heap + heap_used;

	if (size > sizeof(heap) - heap_used)
		return NULL;
	heap_used += (size + 15) & -16;
	live_blocks++;
	return block;
}

/* zlib frees everything at the end of each stream. */
void free(void *block)
{
	if (block && !--live_blocks)
		heap_used = 0;
}

void *memset(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = byte;
	return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const char *)from)[i];
	return to;
}
