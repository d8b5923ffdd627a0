/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_STACK_H
#define EXTPMU_A53_STACK_H

#include <uapi/extpmu/a53.h>

#include "halted.h"
#include "memory.h"

/* Two for each task of a large RTOS. */
#define A53_STACK_PAGES 128

/**
 * struct a53_view - one of Linux's two mappings of the firmware's memory
 * @memory: the mapping
 * @agreements: how often in a row it showed what the core loaded; negative after a mismatch
 * @has_changed: it was also seen to change, so it is no frozen copy that happens to fit
 * @compared: the bytes of the last comparison
 * @compared_size: how many
 * @compared_hash: what they were then
 */
struct a53_view {
	struct a53_memory memory;
	int agreements;
	bool has_changed;
	const void *compared;
	u32 compared_size, compared_hash;
};

/**
 * struct a53_stack_page - what the core's MMU said of a page
 * @address: the page, as the firmware knows it
 * @regime: the exception level, security state and MMU controls under which it said so
 * @view: the mapping that suits the page's attributes, or NULL
 * @mapped: the page in that mapping
 * @is_firmwares: it lies in the firmware's memory
 */
struct a53_stack_page {
	u64 address;
	u32 regime;
	struct a53_view *view;
	const void *mapped;
	bool is_firmwares;
};

/**
 * struct a53_stacks - how to copy the stack of a halted core
 * @limit: the most bytes to copy
 * @load_limit: the most of those that the core may load itself
 * @restarts: the core's, when the rest was learnt
 * @views: by %EXTPMU_A53_UNCACHED and %EXTPMU_A53_CACHED
 * @pages: those met so far
 * @next_page: the one to replace next
 */
struct a53_stacks {
	unsigned int limit, load_limit, restarts;
	struct a53_view views[2];
	struct a53_stack_page pages[A53_STACK_PAGES];
	unsigned int next_page;
};

int a53_stacks_map(struct a53_stacks *stacks, const struct a53_memory *memory);
void a53_stacks_unmap(struct a53_stacks *stacks);
void a53_copy_stack(struct a53_stacks *stacks, struct a53_halted *core,
		    struct extpmu_a53_stack *copy);

#endif
