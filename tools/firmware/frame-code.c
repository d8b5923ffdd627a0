// SPDX-License-Identifier: GPL-2.0
/*
 * Every path through the function is followed. Where paths meet, only what holds on all of
 * them is kept, and any instruction that is not understood may spoil the register it names.
 */

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/frame-code.h"
#include "util/alloc.h"

/* No stack is that large, and sums of such offsets cannot overflow. */
#define MAX_OFFSET 0x10000000

struct walk {
	struct frame_code *found;
	const struct function *function;
	bool *reached, *is_waiting;
	size_t *waiting, waiting_count;
	/* What holds at every BR, if @has_table_jump. */
	struct frame_rule at_table_jump;
	bool has_table_jump;
};

static __u32 field(__u32 insn, int shift, int width)
{
	return insn >> shift & ((1u << width) - 1);
}

static __s32 signed_field(__u32 insn, int shift, int width)
{
	return (__s32)(insn << (32 - shift - width)) >> (32 - width);
}

static bool is(__u32 insn, __u32 mask, __u32 value)
{
	return (insn & mask) == value;
}

/* Return: an undefined instruction where the function has none. */
static __u32 instruction_at(const struct function *function, __u64 address)
{
	const struct code *code = function->code;
	__u32 insn = 0;

	if (code->bytes && address >= function->start && function->end - address >= sizeof(insn))
		memcpy(&insn, code->bytes + (address - code->start), sizeof(insn));
	return le32toh(insn);
}

static enum call call_in(__u32 insn)
{
	if (is(insn, 0xfc000000, 0x94000000))
		return DIRECT_CALL;
	return is(insn, 0xfefff000, 0xd63f0000) ? INDIRECT_CALL : NO_CALL;
}

enum call frame_code_call_at(const struct function *function, __u64 address, __u64 *target)
{
	__u32 insn = instruction_at(function, address);

	*target = address + (__s64)signed_field(insn, 0, 26) * INSTRUCTION_SIZE;
	return call_in(insn);
}

static struct whereabouts *whereabouts_of(struct frame_rule *rule, unsigned int reg)
{
	return reg == FRAME_POINTER ? &rule->x29 : reg == LINK_REGISTER ? &rule->x30 : NULL;
}

/* Return: whether the register is known to lie @offset below the frame's base. */
static bool offset_of(const struct frame_rule *rule, unsigned int reg, __s32 *offset)
{
	*offset = reg == STACK_POINTER ? rule->sp_offset : rule->x29_offset;
	return reg == STACK_POINTER ? rule->knows_sp : reg == FRAME_POINTER && rule->knows_x29;
}

/* Register 31 is the stack pointer here. */
static void assign(struct frame_rule *rule, unsigned int reg, bool is_known, __s32 offset)
{
	is_known &= abs(offset) < MAX_OFFSET;
	if (reg == STACK_POINTER) {
		rule->knows_sp = is_known;
		rule->sp_offset = is_known ? offset : 0;
	} else if (reg == FRAME_POINTER) {
		rule->knows_x29 = is_known;
		rule->x29_offset = is_known ? offset : 0;
	}
	if (whereabouts_of(rule, reg))
		whereabouts_of(rule, reg)->in_register = false;
}

/* And here it is the zero register. */
static void spoil(struct frame_rule *rule, unsigned int reg)
{
	if (reg != STACK_POINTER)
		assign(rule, reg, false, 0);
}

static void add(struct frame_rule *rule, unsigned int to, unsigned int from, __s32 amount)
{
	__s32 offset;
	bool is_known = offset_of(rule, from, &offset);

	assign(rule, to, is_known, offset - amount);
}

/* A load or a store of one or two registers. */
struct transfer {
	unsigned int base, registers[2], count, size;
	__s32 displacement, increment;
	bool is_load, is_general;
};

static bool decode_transfer(struct transfer *to, __u32 insn)
{
	bool is_vector = field(insn, 26, 1), is_pair = is(insn, 0x3a000000, 0x28000000);
	unsigned int mode = is_pair ? field(insn, 23, 2) : field(insn, 10, 2);
	__s32 amount;

	*to = (struct transfer) {
		.base = field(insn, 5, 5), .registers = { field(insn, 0, 5), field(insn, 10, 5) },
		.count = 1 + is_pair, .is_general = !is_vector,
		.is_load = field(insn, 22, is_pair || is_vector ? 1 : 2),
		.size = is_vector && field(insn, 23, 1) ? 16 : 1 << field(insn, 30, 2),
	};
	if (is_pair) {
		to->size = 4 << (is_vector ? field(insn, 30, 2) : field(insn, 31, 1));
		amount = signed_field(insn, 15, 7) * (int)to->size;
	} else if (is(insn, 0x3b000000, 0x39000000)) {
		amount = field(insn, 10, 12) * to->size;
		mode = 0;
	} else if (is(insn, 0x3b200000, 0x38000000)) {
		amount = signed_field(insn, 12, 9);
	} else {
		return false;
	}
	/* Mode 1 is post-indexed, and 3 pre-indexed. */
	to->displacement = mode == 1 ? 0 : amount;
	to->increment = mode & 1 ? amount : 0;
	return true;
}

static void move_register(struct frame_rule *rule, const struct transfer *transfer,
			  unsigned int reg, bool knows_place, __s32 place)
{
	struct whereabouts *own = transfer->is_general ? whereabouts_of(rule, reg) : NULL;
	bool is_whole = own && knows_place && transfer->size == sizeof(__u64);

	if (transfer->is_load) {
		if (transfer->is_general)
			spoil(rule, reg);
		if (is_whole)
			own->in_register = own->on_stack && own->offset == place;
		return;
	}
	for (struct whereabouts *each = &rule->x29; knows_place && each <= &rule->x30; each++)
		if (each->offset < place + (int)transfer->size &&
		    place < each->offset + (int)sizeof(__u64))
			each->on_stack = false;
	if (is_whole && own->in_register)
		*own = (struct whereabouts) { true, true, place };
}

static void run_transfer(struct frame_rule *rule, const struct transfer *transfer)
{
	__s32 offset;
	bool knows_place = offset_of(rule, transfer->base, &offset);

	for (unsigned int i = 0; i < transfer->count; i++)
		move_register(rule, transfer, transfer->registers[i], knows_place,
			      transfer->displacement + (int)(i * transfer->size) - offset);
	if (transfer->increment)
		add(rule, transfer->base, transfer->base, transfer->increment);
}

/* For all but branches. */
static void run(struct frame_rule *rule, __u32 insn)
{
	unsigned int to = field(insn, 0, 5), from = field(insn, 5, 5);
	struct transfer transfer;

	if (decode_transfer(&transfer, insn)) {
		run_transfer(rule, &transfer);
	} else if (is(insn, 0xbf800000, 0x91000000)) {
		/* ADD and SUB of a number. */
		__s32 amount = field(insn, 10, 12) << 12 * field(insn, 22, 1);

		add(rule, to, from, field(insn, 30, 1) ? -amount : amount);
	} else if (is(insn, 0x3f800000, 0x11000000) || is(insn, 0x3fe00000, 0x0b200000) ||
		   (is(insn, 0x1f800000, 0x12000000) && field(insn, 29, 2) != 3)) {
		/* The other sums and masks that can set the stack pointer. */
		assign(rule, to, false, 0);
	} else if (is(insn, 0x0a000000, 0x08000000)) {
		/* Other loads and stores: of vectors with an increment, or exclusive or atomic. */
		if (is(insn, 0xbe800000, 0x0c800000))
			assign(rule, from, false, 0);
		if (is(insn, 0x3f000000, 0x08000000)) {
			spoil(rule, field(insn, 10, 5));
			spoil(rule, field(insn, 16, 5));
		}
		if (!field(insn, 26, 1))
			spoil(rule, to);
	} else if (is(insn, 0xffffffff, 0xd50040bf) || is(insn, 0xffffffff, 0xd50041bf)) {
		/* MSR SPSel switches to another stack. */
		assign(rule, STACK_POINTER, false, 0);
	} else if (!is(insn, 0xffe00000, 0xd5000000)) {
		spoil(rule, to);
	}
}

static bool merge_whereabouts(struct whereabouts *into, const struct whereabouts *other)
{
	struct whereabouts old = *into;

	into->in_register &= other->in_register;
	into->on_stack &= other->on_stack && other->offset == into->offset;
	return into->in_register != old.in_register || into->on_stack != old.on_stack;
}

/* Return: whether @into has lost some knowledge. */
static bool merge(struct frame_rule *into, const struct frame_rule *other)
{
	struct frame_rule old = *into;

	into->knows_sp &= other->knows_sp && other->sp_offset == into->sp_offset;
	into->knows_x29 &= other->knows_x29 && other->x29_offset == into->x29_offset;
	return merge_whereabouts(&into->x29, &other->x29) +
	       merge_whereabouts(&into->x30, &other->x30) ||
	       into->knows_sp != old.knows_sp || into->knows_x29 != old.knows_x29;
}

/* A target outside the function is a tail call. */
static void reach(struct walk *walk, size_t index, const struct frame_rule *rule)
{
	if (index >= walk->found->count)
		return;
	if (!walk->reached[index])
		walk->found->rules[index] = *rule;
	else if (!merge(&walk->found->rules[index], rule))
		return;

	walk->reached[index] = true;
	if (!walk->is_waiting[index])
		walk->waiting[walk->waiting_count++] = index;
	walk->is_waiting[index] = true;
}

static void note_table_jump(struct walk *walk, const struct frame_rule *rule)
{
	if (walk->has_table_jump)
		merge(&walk->at_table_jump, rule);
	else
		walk->at_table_jump = *rule;
	walk->has_table_jump = true;
}

static void step(struct walk *walk, size_t index)
{
	__u32 insn = instruction_at(walk->function,
				    walk->function->start + index * INSTRUCTION_SIZE);
	struct frame_rule rule = walk->found->rules[index];

	if (is(insn, 0xfc000000, 0x14000000)) {
		reach(walk, index + signed_field(insn, 0, 26), &rule);
		return;
	}
	if (call_in(insn)) {
		spoil(&rule, LINK_REGISTER);
	} else if (is(insn, 0xfefff000, 0xd61f0000)) {
		note_table_jump(walk, &rule);
		return;
	} else if (is(insn, 0xfe000000, 0xd6000000) || !insn) {
		/* RET and ERET. */
		return;
	} else if (is(insn, 0xff000000, 0x54000000) || is(insn, 0x7e000000, 0x34000000)) {
		reach(walk, index + signed_field(insn, 5, 19), &rule);
	} else if (is(insn, 0x7e000000, 0x36000000)) {
		reach(walk, index + signed_field(insn, 5, 14), &rule);
	} else {
		run(&rule, insn);
	}
	reach(walk, index + 1, &rule);
}

static void finish_waiting(struct walk *walk)
{
	while (walk->waiting_count) {
		size_t index = walk->waiting[--walk->waiting_count];

		walk->is_waiting[index] = false;
		step(walk, index);
	}
}

static void survey(struct frame_code *found, __u32 insn)
{
	struct transfer transfer;

	found->returns |= is(insn, 0xfffff000, 0xd65f0000);
	found->ends_exception |= is(insn, 0xfffff000, 0xd69f0000);
	found->has_frame_record |= is(insn, 0xffc003ff, 0x910003fd);
	if (decode_transfer(&transfer, insn) && transfer.is_general && !transfer.is_load)
		for (unsigned int i = 0; i < transfer.count; i++)
			found->stores_x30 |= transfer.registers[i] == LINK_REGISTER;
}

void frame_code_follow(struct frame_code *found, const struct function *function)
{
	const struct frame_rule on_entry = {
		.knows_sp = true, .x29.in_register = true, .x30.in_register = true,
	};
	size_t size = function->code->bytes ? function->end - function->start : 0;
	size_t count = size / INSTRUCTION_SIZE;
	struct walk walk = {
		.found = found, .function = function,
		.reached = checked(calloc(count + 1, sizeof(*walk.reached))),
		.is_waiting = checked(calloc(count + 1, sizeof(*walk.is_waiting))),
		.waiting = checked(calloc(count + 1, sizeof(*walk.waiting))),
	};

	*found = (struct frame_code) {
		.rules = checked(calloc(count + 1, sizeof(*found->rules))), .count = count,
	};
	reach(&walk, 0, &on_entry);
	finish_waiting(&walk);

	for (size_t i = 0; i < count; i++) {
		__u32 insn = instruction_at(function, function->start + i * INSTRUCTION_SIZE);

		survey(found, insn);
		/* Only a switch's table leads to what no branch does. NOPs are padding. */
		if (walk.has_table_jump && !walk.reached[i] && insn != 0xd503201f) {
			reach(&walk, i, &walk.at_table_jump);
			finish_waiting(&walk);
		}
	}
	free(walk.waiting);
	free(walk.is_waiting);
	free(walk.reached);
}
