// SPDX-License-Identifier: GPL-2.0
/* Finding x86-64 instructions, which can be told apart only by going forwards. */

#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "code.h"

#define LARGEST_FUNCTION	SZ_1M
/* Sweeps from different bytes fall into step long before they have gone this far. */
#define RUN_UP			512

#define JCC_SHORT	0x70
#define JMP_SHORT	0xeb
#define JMP_NEAR	0xe9
#define ESCAPE		0x0f
#define JCC_NEAR	0x80
#define CONDITION	0x0f

/* Return: a copy of the @span, with room for its last byte to begin an instruction; or NULL. */
static u8 *read_span(struct file *file, struct region_span span)
{
	ssize_t size = span.end - span.start;
	u8 *code = kvzalloc(size + REGION_X86_LONGEST, GFP_KERNEL);

	if (code && kernel_read(file, code, size + REGION_X86_LONGEST, &span.start) < size) {
		kvfree(code);
		return NULL;
	}
	return code;
}

/* Return: the instruction that has byte @wanted of @code, if one starts at byte @at. */
static struct region_span sweep(const u8 *code, loff_t at, loff_t wanted, bool has_padding)
{
	unsigned int size;

	for (;; at += size) {
		size = has_padding && !code[at] ? 1 : region_size_of_instruction(code + at) ?: 1;
		if (at + size > wanted)
			return (struct region_span) { at, at + size };
	}
}

/*
 * Return: the instruction that has the byte at @offset; if in doubt, one that starts there.
 * Where no function is known, as in Go, one of any 15 earlier bytes starts an instruction.
 * Linkers pad with zeros, so 15 more sweeps take those for that.
 */
struct region_span region_instruction_around(struct file *file, loff_t offset)
{
	struct region_span span, found = { offset, offset };
	bool is_function = region_function_around(file, offset, &span) &&
			   offset - span.start <= LARGEST_FUNCTION;
	int first, starts = is_function ? 1 : 2 * REGION_X86_LONGEST;
	u8 *code;

	if (!is_function)
		span.start = max_t(loff_t, offset - RUN_UP, 0);
	span.end = offset + 1;
	code = read_span(file, span);
	for (first = 0; code && first < starts && span.start + first <= offset; first++) {
		found = sweep(code, first, offset - span.start, first >= REGION_X86_LONGEST);
		found.start += span.start;
		found.end += span.start;
		if (found.start == offset)
			break;
	}
	kvfree(code);
	return found;
}

/* Return: whether the instruction is a direct branch, by @distance from its end. */
static bool branches_by(const u8 *code, unsigned int size, loff_t distance)
{
	s32 near;

	if (*code == JMP_SHORT || (*code & ~CONDITION) == JCC_SHORT)
		return (s8)code[1] == distance;
	if (*code != JMP_NEAR && (*code != ESCAPE || (code[1] & ~CONDITION) != JCC_NEAR))
		return false;
	memcpy(&near, code + size - sizeof(near), sizeof(near));
	return near == distance;
}

/*
 * Lists the direct branches to @offset within its function. They will be probed, so the whole
 * function must read as instructions, one of them at @offset.
 *
 * Return: how many of the @room in @found have been filled
 */
unsigned int region_find_branches_to(struct file *file, loff_t offset, loff_t *found,
				     unsigned int room)
{
	unsigned int size, count = 0;
	struct region_span function;
	bool is_in_step = false;
	loff_t at;
	u8 *code;

	if (!region_function_around(file, offset, &function) ||
	    function.end - function.start > LARGEST_FUNCTION)
		return 0;
	code = read_span(file, function);
	for (at = function.start; code && at < function.end; at += size) {
		size = region_size_of_instruction(code + (at - function.start));
		if (!size)
			break;
		is_in_step |= at == offset;
		if (count < room &&
		    branches_by(code + (at - function.start), size, offset - (at + size)))
			found[count++] = at;
	}
	kvfree(code);
	return is_in_step && at == function.end ? count : 0;
}
