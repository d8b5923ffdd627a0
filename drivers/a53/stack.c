// SPDX-License-Identifier: GPL-2.0
/*
 * Copying a halted core's stack. Linux does that quickly, but whether it sees current
 * values depends on how the firmware maps its memory. So the core's MMU is asked first, and
 * the core loads the stack itself until Linux's view has proved to agree.
 */

#include <linux/jhash.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include <asm/ptrace.h>
#include <asm/sysreg.h>

#include "stack.h"

/* The smallest that the firmware can have. */
#define FIRMWARE_PAGE	SZ_4K

#define AGREEMENTS_NEEDED		4
#define AGREEMENTS_NEEDED_IF_STILL	64
#define AGREEMENTS_AFTER_MISMATCH	(-1000)

/* These bits of SCTLR and those of EDSCR do not overlap. A regime is never 0. */
#define REGIME_SCTLR	(SCTLR_ELx_M | SCTLR_ELx_C)
#define REGIME_EDSCR	(EDSCR_EL | EDSCR_NS)

/* For one half of a memory attribute: the inner or the outer caches. */
static bool is_write_back(unsigned int policy)
{
	return policy & 4 && policy != 4;
}

static struct a53_view *view_for(struct a53_stacks *stacks, u32 regime, u64 par)
{
	if ((regime & REGIME_SCTLR) != REGIME_SCTLR || !is_write_back(FIELD_GET(PAR_INNER, par)) ||
	    !is_write_back(FIELD_GET(PAR_OUTER, par)))
		return &stacks->views[EXTPMU_A53_UNCACHED];
	return par & PAR_NS && par & PAR_SHAREABLE ? &stacks->views[EXTPMU_A53_CACHED] : NULL;
}

static bool is_trusted(const struct a53_view *view)
{
	return view && view->agreements >= (view->has_changed ? AGREEMENTS_NEEDED :
								 AGREEMENTS_NEEDED_IF_STILL);
}

/* For the top of a stack, which is the part that changes most. */
static void note_agreement(struct a53_view *view, const void *seen, size_t size)
{
	view->agreements++;
	if (view->compared && jhash(view->compared, view->compared_size, 0) != view->compared_hash)
		view->has_changed = true;
	view->compared = seen;
	view->compared_size = size;
	view->compared_hash = jhash(seen, size, 0);
}

/* Other firmware maps its memory in its own way. */
static void forget(struct a53_stacks *stacks)
{
	struct a53_view *view;

	memset(stacks->pages, 0, sizeof(stacks->pages));
	for (view = stacks->views; view < stacks->views + ARRAY_SIZE(stacks->views); view++) {
		view->agreements = 0;
		view->has_changed = false;
		view->compared = NULL;
	}
}

static struct a53_stack_page *find_page(struct a53_stacks *stacks, u64 address, u32 regime)
{
	struct a53_stack_page *page;

	for (page = stacks->pages; page < stacks->pages + A53_STACK_PAGES; page++)
		if (page->address == address && page->regime == regime)
			return page;

	page = &stacks->pages[stacks->next_page++ % A53_STACK_PAGES];
	*page = (struct a53_stack_page) { .address = address };
	return page;
}

static void ask_mmu(struct a53_stacks *stacks, struct a53_halted *core, struct a53_stack_page *page,
		    u32 regime)
{
	u64 par = a53_halted_translate(core, page->address), physical = par & PAR_ADDRESS;
	struct a53_view *view = view_for(stacks, regime, par);
	const struct a53_range *range = a53_find_range(&(view ?: stacks->views)->memory, physical);

	page->regime = core->failed ? 0 : regime;
	page->is_firmwares = range && !(par & PAR_FAULT);
	page->view = page->is_firmwares ? view : NULL;
	page->mapped = page->view ? range->mapped + (physical - range->start) : NULL;
}

/* With PAN, a load can fault although its translation does not. */
static bool may_load(struct a53_halted *core)
{
	return !(a53_halted_register(core, A53_DSPSR) & PSR_PAN_BIT);
}

/* Adds to @copy from the next page. Return: whether there can be more after that. */
static bool copy_from_page(struct a53_stacks *stacks, struct a53_halted *core,
			   struct extpmu_a53_stack *copy, u32 regime)
{
	u64 address = copy->sp + copy->size;
	unsigned int offset = address % FIRMWARE_PAGE;
	unsigned int size = min(FIRMWARE_PAGE - offset, stacks->limit - copy->size);
	struct a53_stack_page *page = find_page(stacks, address - offset, regime);
	void *to = copy->bytes + copy->size;

	/* Each load, which a fault would turn into harm, follows a fresh answer. */
	if (!is_trusted(page->view)) {
		if ((page->regime && !page->is_firmwares && copy->size) || !may_load(core))
			return false;
		ask_mmu(stacks, core, page, regime);
		if (!page->is_firmwares)
			return false;
	}

	if (is_trusted(page->view)) {
		memcpy(to, page->mapped + offset, size);
	} else {
		copy->flags |= EXTPMU_A53_STACK_LOADED;
		size = min(size, stacks->load_limit - min(copy->size, stacks->load_limit));
		if (!size || !a53_halted_load(core, to, address, size / sizeof(u32)))
			return false;
		if (page->view && memcmp(page->mapped + offset, to, size))
			page->view->agreements = AGREEMENTS_AFTER_MISMATCH;
		else if (page->view && !copy->size)
			note_agreement(page->view, page->mapped + offset, size);
	}
	copy->size += size;
	return copy->size < (copy->flags & EXTPMU_A53_STACK_LOADED ? stacks->load_limit :
								     stacks->limit);
}

/* Fills in @copy, which is zeroed and has room for the limit. It may get no bytes. */
void a53_copy_stack(struct a53_stacks *stacks, struct a53_halted *core,
		    struct extpmu_a53_stack *copy)
{
	unsigned int restarts = core->frames->restarts;
	u32 regime;

	copy->flags = EXTPMU_A53_STACK_HALTED;
	copy->x29 = a53_halted_register(core, A53_X29);
	copy->x30 = a53_halted_register(core, A53_X30);
	copy->sp = a53_halted_sp(core);
	a53_halted_finish_stores(core);

	/* At EL0, the core cannot be asked about its MMU. */
	if (!a53_halted_level(core) || !IS_ALIGNED(copy->sp, sizeof(u64)) ||
	    !stacks->views->memory.count)
		return;

	if (stacks->restarts != restarts)
		forget(stacks);
	stacks->restarts = restarts;

	regime = (core->edscr & REGIME_EDSCR) | (a53_halted_sctlr(core) & REGIME_SCTLR);
	while (!core->failed && copy_from_page(stacks, core, copy, regime))
		continue;
}

int a53_stacks_map(struct a53_stacks *stacks, const struct a53_memory *memory)
{
	stacks->views[EXTPMU_A53_UNCACHED].memory = *memory;
	stacks->views[EXTPMU_A53_CACHED].memory = *memory;
	return a53_map_memory(&stacks->views[EXTPMU_A53_UNCACHED].memory, false) ?:
	       a53_map_memory(&stacks->views[EXTPMU_A53_CACHED].memory, true);
}

/* Also after a53_stacks_map() has failed. */
void a53_stacks_unmap(struct a53_stacks *stacks)
{
	a53_unmap_memory(&stacks->views[EXTPMU_A53_UNCACHED].memory);
	a53_unmap_memory(&stacks->views[EXTPMU_A53_CACHED].memory);
}
