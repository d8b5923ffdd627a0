// SPDX-License-Identifier: GPL-2.0
/*
 * Calls are followed from the interrupts' vectors, and then from every function that was not
 * reached. What both reach, such as memcpy(), may be the main loop's work, and does not count.
 */

#include <endian.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/handlers.h"
#include "analysis/vector.h"
#include "util/alloc.h"

enum caller { AN_INTERRUPT = 1, OTHER_CODE = 2 };

/* A handler that is called through a pointer looks like a task of a main loop, but for its name. */
static bool is_named_handler(const char *name)
{
	static const char * const patterns[] = {
		"*@(isr|_irq|_interrupt)?(.*)",
		"?(*_)isr_*",
		"*@(irq|fiq|intr|interrupt|tick)?(_)handler*",
	};

	/* The patterns are too slow for thousands of names. */
	if (!strcasestr(name, "isr") && !strcasestr(name, "_i") && !strcasestr(name, "handler"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, FNM_EXTMATCH | FNM_CASEFOLD))
			return true;
	return false;
}

static bool is_in_slot(const struct handlers *handlers, __u64 address)
{
	for (size_t i = 0; i < handlers->slot_count; i++)
		if (address >= handlers->slots[i].start && address < handlers->slots[i].end)
			return true;
	return false;
}

static bool is_readable(const struct location *at)
{
	return at->function && at->function->code->bytes && !at->function->is_shared &&
	       !at->image->is_32_bit;
}

static bool has_target(enum a64_kind kind)
{
	return kind == A64_JUMP || kind == A64_CONDITIONAL_JUMP || kind == A64_CALL;
}

static bool goes_on(enum a64_kind kind)
{
	return kind != A64_JUMP && kind != A64_INDIRECT_JUMP && kind != A64_RETURN &&
	       kind != A64_EXCEPTION_RETURN;
}

static bool stays_in(const struct location *at, __u64 target)
{
	const struct function *function = at->function;

	return target - at->image->bias - function->start < function->end - function->start;
}

static void reach(struct handlers *handlers, struct location at, enum caller caller);

static void follow_branch(struct handlers *handlers, __u64 target, enum caller caller)
{
	struct location to = imageset_at(handlers->images, target);

	/* Data among the instructions can look like a branch to anywhere. */
	if (to.function && (caller == OTHER_CODE || to.linked_at == to.function->start))
		reach(handlers, to, caller);
}

static void reach(struct handlers *handlers, struct location at, enum caller caller)
{
	const struct function *function = at.function;
	struct a64_instruction last = {};
	struct location next;
	__u32 word;

	if (!is_readable(&at) || handlers->callers[at.number] & caller)
		return;
	handlers->callers[at.number] |= caller;
	for (__u64 here = function->start; function->end - here >= A64_SIZE; here += A64_SIZE) {
		memcpy(&word, function->code->bytes + (here - function->code->start), sizeof(word));
		last = a64_decode(le32toh(word), here + at.image->bias);
		if (has_target(last.kind) && !stays_in(&at, last.target) &&
		    !is_in_slot(handlers, here + at.image->bias))
			follow_branch(handlers, last.target, caller);
	}

	/* Assembly runs on past a label. */
	next = imageset_at(handlers->images, function->end + at.image->bias);
	if (goes_on(last.kind) && last.kind != A64_PADDING && next.function &&
	    next.function->symbol && next.function->symbol->type != STT_FUNC)
		reach(handlers, next, caller);
}

static void try_slot(struct handlers *handlers, __u64 start)
{
	struct atlas atlas = { .images = handlers->images };
	struct place place = atlas_find_address(&atlas, start);
	struct a64_instruction last;
	__u64 end = start;

	if (!place.image || !vector_starts_at(&atlas, &place))
		return;
	do {
		last = atlas_instruction(&atlas, &place, end);
		if (has_target(last.kind) && last.target - start >= VECTOR_SLOT_SIZE)
			follow_branch(handlers, last.target, AN_INTERRUPT);
		end += A64_SIZE;
	} while (goes_on(last.kind) && end % VECTOR_SLOT_SIZE);

	handlers->slots = grow_array(handlers->slots, handlers->slot_count, sizeof(struct slot));
	handlers->slots[handlers->slot_count++] = (struct slot) { start, end };
}

static void follow_vectors(struct handlers *handlers, const struct range *range)
{
	for (__u64 at = roundup(range->start, VECTOR_SLOT_SIZE);
	     at - range->start < range->end - range->start; at += VECTOR_SLOT_SIZE)
		if (vector_would_be_interrupts(at))
			try_slot(handlers, at);
}

void handlers_find(struct handlers *handlers, const struct imageset *images)
{
	*handlers = (struct handlers) {
		.images = images, .callers = checked(calloc(images->function_count + 1, 1)),
	};
	for (size_t i = 0; i < images->range_count; i++)
		if (!images->ranges[i].is_load_address)
			follow_vectors(handlers, &images->ranges[i]);
	for (size_t i = 0; i < images->function_count; i++)
		if (is_named_handler(imageset_function(images, i).function->name))
			reach(handlers, imageset_function(images, i), AN_INTERRUPT);
	for (size_t i = 0; i < images->function_count; i++)
		if (!handlers->callers[i])
			reach(handlers, imageset_function(images, i), OTHER_CODE);
}

bool handlers_hold(const struct handlers *handlers, __u64 address)
{
	return handlers->callers &&
	       (handlers->callers[imageset_at(handlers->images, address).number] == AN_INTERRUPT ||
		is_in_slot(handlers, address));
}

void handlers_free(struct handlers *handlers)
{
	free(handlers->callers);
	free(handlers->slots);
	*handlers = (struct handlers) {};
}
