// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/unwind.h"
#include "util/alloc.h"

struct value {
	__u64 number;
	bool is_known;
};

struct frame {
	struct location at;
	struct value sp, x29, x30;
	bool is_innermost;
};

void unwinder_open(struct unwinder *unwinder, const struct imageset *images)
{
	unwinder->images = images;
	unwinder->info = checked(calloc(images->count + 1, sizeof(*unwinder->info)));
	unwinder->code = checked(calloc(images->function_count + 1, sizeof(*unwinder->code)));
	for (size_t i = 0; i < images->count; i++)
		frame_info_open(&unwinder->info[i], &images->images[i]);
}

void unwinder_close(struct unwinder *unwinder)
{
	for (size_t i = 0; i < unwinder->images->count; i++)
		frame_info_close(&unwinder->info[i]);
	for (size_t i = 0; i < unwinder->images->function_count; i++)
		free(unwinder->code[i].rules);
	free(unwinder->code);
	free(unwinder->info);
}

static bool is_usable(const struct location *at)
{
	return at->function && !at->function->is_shared && !at->image->is_32_bit &&
	       !(at->linked_at % INSTRUCTION_SIZE);
}

static const struct frame_code *code_of(struct unwinder *unwinder, const struct location *at)
{
	struct frame_code *code = &unwinder->code[at->number];

	if (!code->rules)
		frame_code_follow(code, at->function);
	return code;
}

static struct frame_rule rule_from_code(const struct frame_code *code, const struct location *at)
{
	size_t index = (at->linked_at - at->function->start) / INSTRUCTION_SIZE;

	return index < code->count ? code->rules[index] : (struct frame_rule) {};
}

static bool is_complete(const struct frame_rule *rule)
{
	return (rule->knows_sp || rule->knows_x29) && (rule->x30.in_register || rule->x30.on_stack);
}

/* A part that the compiler has moved out of a function is entered with that one's frame. */
static bool starts_with_no_frame(const struct frame_info *info, const struct function *function)
{
	struct frame_rule rule;

	return frame_info_rule(&rule, info, function->start) && rule.knows_sp && !rule.sp_offset &&
	       rule.x30.in_register;
}

/* Start-up code keeps no return address, because it has none. */
static bool is_start_up_code(const struct frame *frame, const struct frame_code *code)
{
	const struct function *function = frame->at.function;
	__u64 entry = frame->at.image->file.header.e_entry;

	if (code->returns)
		return false;
	return (entry >= function->start && entry < function->end) ||
	       (!frame->is_innermost && !code->stores_x30 && frame->x29.is_known &&
		!frame->x29.number);
}

/*
 * Return: whether the function is sure to have been entered by a call. Without call frame
 * information, an exception vector or a label in the middle of a routine can pass for one.
 */
static bool find_rule(struct frame_rule *rule, struct unwinder *unwinder, const struct frame *frame)
{
	const struct location *at = &frame->at;
	const struct frame_info *info = &unwinder->info[at->image - unwinder->images->images];
	const struct frame_code *code = code_of(unwinder, at);
	const struct symbol *symbol = at->function->symbol;
	struct frame_rule proved = rule_from_code(code, at);
	bool is_described = frame_info_rule(rule, info, at->linked_at);

	if (!is_described) {
		*rule = proved;
		rule->is_outermost = is_start_up_code(frame, code);
		if (strstr(at->function->name, ".cold"))
			*rule = (struct frame_rule) {};
	} else if (frame->is_innermost && !rule->is_outermost && is_complete(&proved) &&
		   starts_with_no_frame(info, at->function)) {
		/* Before version 15, Clang describes a frame rightly only where there is a call. */
		*rule = proved;
	}
	/* What an exception handler has interrupted is not its caller. */
	rule->is_outermost |= code->ends_exception && !code->returns;
	return is_described ||
	       (symbol && symbol->type == STT_FUNC && (code->returns || code->has_frame_record));
}

static struct value load(const struct snapshot *snapshot, __u64 address)
{
	__u64 offset = address - snapshot->sp, word;

	if (snapshot->size < sizeof(word) || offset > snapshot->size - sizeof(word))
		return (struct value) {};
	memcpy(&word, snapshot->bytes + offset, sizeof(word));
	return (struct value) { le64toh(word), true };
}

static struct value value_on_entry(const struct snapshot *snapshot, struct value now,
				   const struct whereabouts *kept, struct value base)
{
	if (kept->in_register && now.is_known)
		return now;
	if (kept->on_stack && base.is_known)
		return load(snapshot, base.number + kept->offset);
	return (struct value) {};
}

static struct value base_of(const struct frame *frame, const struct frame_rule *rule)
{
	if (rule->knows_sp && frame->sp.is_known)
		return (struct value) { frame->sp.number + rule->sp_offset, true };
	if (rule->knows_x29 && frame->x29.is_known)
		return (struct value) { frame->x29.number + rule->x29_offset, true };
	return (struct value) {};
}

/* A call through a pointer, or one that led to a tail call, could have gone anywhere. */
static bool could_lead_to(const struct location *callee, const struct location *caller,
			  bool was_called)
{
	__u64 target;
	enum call call = frame_code_call_at(caller->function, caller->linked_at, &target);

	return (call && was_called) || (call == DIRECT_CALL && caller->image == callee->image &&
					target == callee->function->start);
}

/* An RTOS starts a task with no return address, or with that of a function to end it. */
static bool ends_a_task(const struct imageset *images, __u64 return_address, bool was_called)
{
	struct location at = imageset_at(images, return_address);

	return !return_address || (was_called && at.function && at.linked_at == at.function->start);
}

/* Turns @frame into its caller's, and sets @call. Return: CHAIN_ENDS if there is a caller. */
static enum chain_end step_out(struct unwinder *unwinder, const struct snapshot *snapshot,
			       struct frame *frame, __u64 *call)
{
	struct value base, return_address;
	struct location caller;
	struct frame_rule rule;
	bool was_called;

	if (!is_usable(&frame->at))
		return CHAIN_UNDESCRIBED;
	was_called = find_rule(&rule, unwinder, frame);
	if (rule.is_outermost)
		return CHAIN_WHOLE;

	base = base_of(frame, &rule);
	/* A function that has made a call needs room for its own return address. */
	if (base.is_known && frame->sp.is_known &&
	    base.number < frame->sp.number + !frame->is_innermost)
		return CHAIN_STRAY;
	return_address = value_on_entry(snapshot, frame->x30, &rule.x30, base);
	if (!return_address.is_known)
		return rule.x30.on_stack && base.is_known ? CHAIN_BEYOND_COPY : CHAIN_UNDESCRIBED;

	*call = return_address.number - INSTRUCTION_SIZE;
	caller = imageset_at(unwinder->images, *call);
	if (!is_usable(&caller) || !could_lead_to(&frame->at, &caller, was_called))
		return ends_a_task(unwinder->images, return_address.number, was_called) ?
		       CHAIN_WHOLE : CHAIN_STRAY;

	*frame = (struct frame) {
		.at = caller, .sp = base,
		.x29 = value_on_entry(snapshot, frame->x29, &rule.x29, base),
	};
	return CHAIN_ENDS;
}

enum chain_end unwind(struct unwinder *unwinder, const struct snapshot *snapshot, __u64 *chain,
		      size_t *depth)
{
	struct frame frame = {
		.at = imageset_at(unwinder->images, snapshot->pc), .is_innermost = true,
		.sp = { snapshot->sp, true }, .x29 = { snapshot->x29, true },
		.x30 = { snapshot->x30, true },
	};
	size_t room = *depth;
	enum chain_end end;
	__u64 call;

	chain[0] = snapshot->pc;
	for (*depth = 1; (end = step_out(unwinder, snapshot, &frame, &call)) == CHAIN_ENDS;) {
		if (*depth == room)
			return CHAIN_TOO_DEEP;
		chain[(*depth)++] = call;
	}
	return end;
}
