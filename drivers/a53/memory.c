// SPDX-License-Identifier: GPL-2.0
/* Finding and mapping the firmware's memory. Nothing here or above writes to it. */

#include <linux/io.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "memory.h"

#define COPY_STEP SZ_256K

/* Return: NULL, or why the node cannot be the firmware's memory. */
static const char *take_region(struct a53_memory *memory, struct device_node *node)
{
	struct reserved_mem *reserved = of_reserved_mem_lookup(node);

	if (!reserved || !reserved->size)
		return "Linux did not reserve it at boot; put it under /reserved-memory";
	if (!PAGE_ALIGNED(reserved->base | reserved->size))
		return "it is not made of whole pages; round its reg";
	if (!of_property_read_bool(node, "no-map") ||
	    region_intersects(reserved->base, reserved->size, IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return "Linux maps it as its own; give it no-map";
	if (memory->count == A53_MAX_RANGES)
		return "there are more than " __stringify(A53_MAX_RANGES) "; merge some";

	memory->ranges[memory->count++] = (struct a53_range) { reserved->base, reserved->size };
	return NULL;
}

/* Counting and sampling need no memory, so a wrong region costs only itself. */
void a53_find_memory(struct device *dev, struct a53_memory *memory)
{
	struct of_phandle_iterator region;
	const char *fault;
	int err;

	of_for_each_phandle(&region, err, dev->of_node, "memory-region", NULL, 0) {
		fault = region.node ? take_region(memory, region.node) : "it names no node";
		if (fault)
			dev_warn(dev, "ignoring memory-region %pOF: %s\n", region.node, fault);
	}
}

/* On arm64, write-combining means uncached memory that allows unaligned loads. */
static void *map(u64 start, u64 size, bool cached)
{
	return memremap(start, size, cached ? MEMREMAP_WB : MEMREMAP_WC);
}

/* All of it, because a sample can follow a pointer anywhere, and cannot sleep to map it. */
int a53_map_memory(struct a53_memory *memory, bool cached)
{
	struct a53_range *range;

	for (range = memory->ranges; range < memory->ranges + memory->count; range++) {
		range->mapped = map(range->start, range->size, cached);
		if (!range->mapped)
			return -ENOMEM;
	}
	return 0;
}

/* Also after a53_map_memory() has failed. */
void a53_unmap_memory(struct a53_memory *memory)
{
	unsigned int i;

	for (i = 0; i < memory->count; i++)
		if (memory->ranges[i].mapped)
			memunmap(memory->ranges[i].mapped);
}

/*
 * A loader may write the next firmware past the caches. That firmware would then
 * run the old lines that we had left there. Cleaning loses none of its stores.
 */
static void drop_from_caches(const void *start, size_t size)
{
	const void *line;

	for (line = PTR_ALIGN_DOWN(start, PAGE_SIZE); line < PTR_ALIGN(start + size, PAGE_SIZE);
	     line += L1_CACHE_BYTES)
		asm volatile("dc civac, %0" : : "r" (line) : "memory");
	dsb(sy);
}

static int copy_step(char __user *to, u64 address, size_t size, bool cached)
{
	void *from = map(address, size, cached);
	int err;

	if (!from)
		return -ENOMEM;
	err = copy_to_user(to, from, size) ? -EFAULT : 0;
	if (cached)
		drop_from_caches(from, size);
	memunmap(from);
	return err;
}

/* Return: how many bytes were copied before the firmware's memory ended, or an error if none. */
ssize_t a53_copy_memory(const struct a53_memory *memory, bool cached, char __user *to,
			u64 address, size_t size)
{
	size_t done, step;
	int err;

	for (done = 0; done < size; done += step, address += step) {
		const struct a53_range *range = a53_find_range(memory, address);

		if (!range)
			return done ?: -ENXIO;
		if (fatal_signal_pending(current))
			return done ?: -EINTR;

		step = min_t(u64, range->start + range->size - address, size - done);
		step = min_t(size_t, step, COPY_STEP);
		err = copy_step(to + done, address, step, cached);
		if (err)
			return done ?: err;
		cond_resched();
	}
	return done;
}
