/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_MEMORY_H
#define EXTPMU_A53_MEMORY_H

#include <linux/device.h>

#include <asm/byteorder.h>

#define A53_MAX_RANGES 8

/**
 * struct a53_range - one stretch of the firmware's memory, in whole pages
 * @start: its physical address
 * @size: its length in bytes
 * @mapped: where we see it, after a53_map_memory()
 */
struct a53_range {
	u64 start, size;
	void *mapped;
};

/* The memory that the device tree gives to a core's firmware. We read no other. */
struct a53_memory {
	unsigned int count;
	struct a53_range ranges[A53_MAX_RANGES];
};

/* One load reads an aligned word whole, however the firmware stores to it. */
static inline u64 a53_read_word(const __le64 *word)
{
	return le64_to_cpu(READ_ONCE(*word));
}

/* Return: the range that holds a physical address, or NULL. */
static inline const struct a53_range *a53_find_range(const struct a53_memory *memory, u64 address)
{
	const struct a53_range *range;

	for (range = memory->ranges; range < memory->ranges + memory->count; range++)
		if (address - range->start < range->size)
			return range;
	return NULL;
}

void a53_find_memory(struct device *dev, struct a53_memory *memory);
int a53_map_memory(struct a53_memory *memory, bool cached);
void a53_unmap_memory(struct a53_memory *memory);
ssize_t a53_copy_memory(const struct a53_memory *memory, bool cached, char __user *to,
			u64 address, size_t size);

#endif
