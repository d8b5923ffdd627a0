// SPDX-License-Identifier: GPL-2.0
/* What a thread's registers and stack say about its calls. Nothing here writes to either. */

#include <linux/ptrace.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "function.h"

/* Stacks of coroutines are seldom smaller than this, and frames are seldom larger. */
#define SMALLEST_STACK	(12 * SZ_1K)
#define MAX_FRAMES	1024
#define X86_BREAKPOINT	0xcc

/* What Go keeps first in its record of a goroutine. */
struct go_stack {
	unsigned long low, high;
};

/* What a frame pointer points at. */
struct user_frame {
	unsigned long next, return_to;
};

static bool peek(void *to, unsigned long address, size_t size)
{
	return !copy_from_user_nofault(to, (const void __user *)address, size);
}

#ifdef CONFIG_ARM64

#define GOROUTINE(saved)	((saved)->regs[28])
#define FRAME(saved)	((saved)->regs[29])
#define LINK(saved)	((saved)->regs[30])

/* A saved return address may be signed, in its upper bits. */
static unsigned long without_signature(unsigned long address)
{
	return address & (TASK_SIZE_64 - 1);
}

/* Return: the return address of a call that is at its first instruction. */
unsigned long region_return_address(struct pt_regs *regs)
{
	return LINK(regs);
}

/* A handler of an exception may jump to a return address too, but with another link. */
bool region_has_just_returned(struct pt_regs *regs)
{
	return without_signature(LINK(regs)) == regs->pc;
}

/* A branch changes no register, but a linker's stub may change x16 and x17. */
u64 region_register_digest(struct pt_regs *regs)
{
	u64 digest = 0;
	int i;

	for (i = 0; i < ARRAY_SIZE(regs->regs); i++)
		if (i != 16 && i != 17)
			digest = digest * GOLDEN_RATIO_64 + regs->regs[i];
	return digest | 1;
}

/* Return: what tells the call of the function that holds an inlined copy from most other calls. */
unsigned long region_host_digest(struct pt_regs *regs)
{
	struct user_frame record = {};

	peek(&record, FRAME(regs), sizeof(record));
	return FRAME(regs) ^ record.return_to;
}

/* A function that the copy has called has a record below @top, or still uses that of the host. */
static bool has_left_copy(struct region_function *function, const struct region_call *open,
			  unsigned long top, unsigned long code, struct pt_regs *regs)
{
	return FRAME(regs) >= top && region_host_digest(regs) != open->host_digest;
}

/* The link may be saved anywhere in the frame, which lies below @top. */
static bool has_lost_its_return(const struct region_function *function,
				const struct region_call *open, unsigned long top,
				unsigned long bottom)
{
	unsigned long word;

	if (top - bottom > function->traits.frame + SMALLEST_STACK)
		return false;
	for (; bottom < top; bottom += sizeof(word))
		if (!peek(&word, bottom, sizeof(word)) ||
		    without_signature(word) == open->return_to)
			return false;
	return true;
}

#else

#define GOROUTINE(saved)	((saved)->r14)
#define FRAME(saved)	((saved)->bp)

static unsigned long without_signature(unsigned long address)
{
	return address;
}

/* Return: the return address of a call that is at its first instruction, or 0. */
unsigned long region_return_address(struct pt_regs *regs)
{
	unsigned long address;

	return get_user(address, (unsigned long __user *)regs->sp) ? 0 : address;
}

/* A handler of an exception may jump to a return address too, but its calls overwrite this. */
bool region_has_just_returned(struct pt_regs *regs)
{
	unsigned long popped;

	return peek(&popped, regs->sp - sizeof(popped), sizeof(popped)) && popped == regs->ip;
}

u64 region_register_digest(struct pt_regs *regs)
{
	unsigned int offset;
	u64 digest = 0;

	for (offset = 0; offset < offsetof(struct pt_regs, orig_ax); offset += sizeof(long))
		digest = digest * GOLDEN_RATIO_64 + regs_get_register(regs, offset);
	return digest | 1;
}

static bool has_lost_its_return(const struct region_function *function,
				const struct region_call *open, unsigned long top,
				unsigned long bottom)
{
	unsigned long word;

	return peek(&word, top, sizeof(word)) && word != open->return_to;
}

unsigned long region_host_digest(struct pt_regs *regs)
{
	return 0;
}

/* Any call that the copy has made has its return address just below @top. */
static bool has_left_copy(struct region_function *function, const struct region_call *open,
			  unsigned long top, unsigned long code, struct pt_regs *regs)
{
	unsigned long word;

	return peek(&word, top - sizeof(word), sizeof(word)) &&
	       !region_returns_into(function, code, word);
}

#endif

/* Go moves a stack when it grows, and only the distance from its top stays the same. */
struct region_spot region_spot_of(const struct region_function *function, unsigned long stack,
				  struct pt_regs *regs)
{
	struct region_spot spot = { .process = current->tgid, .exec_id = current->self_exec_id };
	struct go_stack bounds;

	if (function->traits.goroutines && peek(&bounds, GOROUTINE(regs), sizeof(bounds)) &&
	    bounds.low <= stack && stack <= bounds.high) {
		spot.goroutine = GOROUTINE(regs);
		spot.base = bounds.high;
	}
	spot.level = stack - spot.base;
	return spot;
}

enum chain { CHAIN_HAS_CALL, CHAIN_LACKS_CALL, CHAIN_UNKNOWN };

/**
 * struct search - going up the stack from a new call, to see whether an open one is there
 * @function: the function of both
 * @code: its address
 * @open: the open call
 * @top: the stack pointer at which that began
 * @from_copy: whether the new call is one of an inlined copy
 * @reached: how far up the stack is known to be the new call's
 */
struct search {
	struct region_function *function;
	unsigned long code;
	const struct region_call *open;
	unsigned long top;
	bool from_copy;
	unsigned long reached;
};

static bool shows_a_call(const struct search *search, unsigned long return_to)
{
	return (return_to && return_to == search->open->return_to) ||
	       region_returns_into(search->function, search->code, return_to);
}

static enum chain follow_frame_pointers(const struct search *search, struct pt_regs *regs)
{
	unsigned long frame = FRAME(regs), lowest = regs->sp - sizeof(long);
	/* Go keeps a frame's record just below it, so the caller's can be below @top. */
	unsigned long end = search->top - (IS_ENABLED(CONFIG_ARM64) ? sizeof(long) : 0);
	struct user_frame record;
	int frames;

	for (frames = 0; frame && frame < end; frames++) {
		if (frames == MAX_FRAMES)
			return CHAIN_HAS_CALL;
		if (frame < lowest || !peek(&record, frame, sizeof(record)))
			return CHAIN_UNKNOWN;
		if (shows_a_call(search, without_signature(record.return_to)))
			return CHAIN_HAS_CALL;
		lowest = frame + sizeof(record);
		frame = record.next;
	}
	/* Compilers keep the chain by default for arm64 and for Go, but not for x86. */
	return frames && (IS_ENABLED(CONFIG_ARM64) || search->open->spot.goroutine) ?
	       CHAIN_LACKS_CALL : CHAIN_UNKNOWN;
}

/*
 * The first function on a coroutine's stack is given a return address that no call left. A page
 * that is not mapped in has run no call lately, and a breakpoint may stand in place of one.
 */
static bool is_root_of_stack(unsigned long return_to)
{
	u8 before[REGION_CALL_SIZE];

	return !peek(before, return_to - sizeof(before), sizeof(before)) ||
	       (!region_ends_in_call(before) && !memchr(before, X86_BREAKPOINT, sizeof(before)));
}

/* On x86, the outline tells how far it is from one return address to the next. */
static enum chain follow_callers(struct search *search, struct pt_regs *regs)
{
	unsigned long frame = FRAME(regs), return_to;
	void *size;
	int frames;

	/* The outline describes the start of a copy as if a call had just been made from there. */
	if (search->from_copy)
		search->reached -= sizeof(return_to);
	for (frames = 0; frames < MAX_FRAMES; frames++) {
		if (search->reached > search->top)
			return CHAIN_LACKS_CALL;
		if (!frames && search->from_copy)
			return_to = instruction_pointer(regs);
		else if (!peek(&return_to, search->reached, sizeof(return_to)))
			return CHAIN_UNKNOWN;
		if (frames && shows_a_call(search, return_to))
			return CHAIN_HAS_CALL;

		size = xa_load(&search->function->callers,
			       return_to - search->code + search->function->offset);
		if (!size && !frames && search->from_copy)
			return CHAIN_UNKNOWN;
		if (!size)
			return is_root_of_stack(return_to) ? CHAIN_LACKS_CALL : CHAIN_UNKNOWN;
		if (xa_to_value(size)) {
			search->reached += xa_to_value(size);
			/* That function may have used the register for something else. */
			frame = 0;
		} else if (frame > search->reached) {
			search->reached = frame + sizeof(long);
			if (!peek(&frame, frame, sizeof(frame)))
				frame = 0;
		} else {
			return CHAIN_UNKNOWN;
		}
	}
	return CHAIN_HAS_CALL;
}

/**
 * region_relate() - tell recursion from a call after a longjmp, and from one on another stack
 * @function: the function that is called
 * @open: an open call of it, higher in memory
 * @spot: where the new call begins
 * @code: the address of the function's first instruction
 * @regs: the registers there
 *
 * Return: how @open relates to the new call
 */
enum region_relation region_relate(struct region_function *function, const struct region_call *open,
				   const struct region_spot *spot, unsigned long code,
				   struct pt_regs *regs)
{
	struct search search = {
		.function = function, .code = code, .open = open, .reached = regs->sp,
		.top = spot->base + open->spot.level - (open->return_to ? 0 : REGION_COPY_LEVEL),
		.from_copy = spot->base + spot->level != regs->sp,
	};
	enum chain chain = CHAIN_UNKNOWN;
	long gap;

	if (IS_ENABLED(CONFIG_X86) && !spot->goroutine)
		chain = follow_callers(&search, regs);
	if (chain == CHAIN_UNKNOWN)
		chain = follow_frame_pointers(&search, regs);
	if (chain != CHAIN_UNKNOWN)
		return chain == CHAIN_HAS_CALL ? REGION_ENCLOSES : REGION_APART;
	if (open->return_to && has_lost_its_return(function, open, search.top, regs->sp))
		return REGION_OVER;
	/* Or else a signal has interrupted the copy, and it will still end. */
	if (!open->return_to && has_left_copy(function, open, search.top, code, regs))
		return REGION_APART;

	gap = spot->base + open->nested_level - search.reached;
	return spot->goroutine || gap < (long)function->traits.frame + SMALLEST_STACK ?
	       REGION_ENCLOSES : REGION_APART;
}
