// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "region/place.h"
#include "region/passage.h"
#include "util/alloc.h"

/* A scheduler puts only a few of the caller's instructions between two of the copy's. */
#define MAX_MIXED_IN 32

struct walk {
	const struct program *program;
	const struct body *host;
	const struct inlined_copy *copy;
	struct passage passage;
	/* For each instruction of the host. */
	bool *is_inside, *is_target;
};

static void append(struct addresses *list, __u64 address)
{
	list->at = grow_array(list->at, list->count, sizeof(address));
	list->at[list->count++] = address;
}

static bool has(const struct addresses *list, __u64 address)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->at[i] == address)
			return true;
	return false;
}

static bool is_a_start(const struct walk *walk, __u64 address)
{
	return has(&(struct addresses) { walk->copy->starts, walk->copy->start_count }, address);
}

/* A copy that comes last in its host is often given the host's epilogue too. */
static bool is_of_copy(const struct walk *walk, const struct instruction *instruction)
{
	const struct inlined_copy *copy = walk->copy;

	if (instruction->flow == FLOW_RETURN || instruction->moves_stack)
		return false;
	for (size_t i = 0; i < copy->piece_count; i++)
		if (copy->pieces[i].start <= instruction->address &&
		    instruction->address < copy->pieces[i].end)
			return true;
	return false;
}

/* Whether the call goes on at @instruction: it is the copy's, or one that follows directly is. */
static bool goes_on_at(const struct walk *walk, const struct instruction *instruction)
{
	for (int i = 0; instruction && i < MAX_MIXED_IN; i++) {
		bool is_own_start = instruction->address == walk->passage.start;

		if (is_a_start(walk, instruction->address) && (i || !is_own_start))
			return false;
		if (is_of_copy(walk, instruction))
			return !i || !walk->is_target[instruction - walk->host->at];
		if (instruction->flow != FLOW_NEXT ||
		    (!is_own_start && walk->is_target[instruction - walk->host->at]))
			return false;
		instruction = body_at(walk->host, instruction_end(instruction));
	}
	return false;
}

static void take_in(struct walk *walk, const struct instruction *instruction)
{
	walk->is_inside[instruction - walk->host->at] = true;
	append(&walk->passage.inside, instruction->address);
}

static void follow(struct walk *walk, const struct instruction *from, __u64 address)
{
	const struct instruction *next = body_at(walk->host, address);
	struct passage *passage = &walk->passage;

	if (!next) {
		/* A call that cannot return, or else a tail call. */
		passage->is_known &= from->flow == FLOW_CALL || from->is_padding;
	} else if (address == passage->start) {
		passage->is_known &= address == from->target;
		append(&passage->loops, from->address);
	} else if (walk->is_inside[next - walk->host->at] || has(&passage->ends, address)) {
		return;
	} else if (goes_on_at(walk, next)) {
		take_in(walk, next);
	} else {
		append(&passage->ends, address);
	}
}

static void follow_all(struct walk *walk)
{
	struct passage *passage = &walk->passage;

	for (size_t i = 0; passage->is_known && i < passage->inside.count; i++) {
		const struct instruction *from = body_at(walk->host, passage->inside.at[i]);

		/* The driver pairs a start with an end by the stack pointer. */
		passage->is_known = !from->moves_stack && from->flow != FLOW_INDIRECT_JUMP;
		if (from->flow == FLOW_CALL)
			append(&passage->calls, instruction_end(from));
		if (instruction_goes_on(from))
			follow(walk, from, instruction_end(from));
		if (from->flow == FLOW_BRANCH || from->flow == FLOW_JUMP)
			follow(walk, from, from->target);
	}
}

static bool is_past_start(const struct walk *walk, __u64 address)
{
	const struct instruction *instruction = body_at(walk->host, address);

	return instruction && address != walk->passage.start &&
	       walk->is_inside[instruction - walk->host->at];
}

/*
 * Whether some calls do not pass the start. Other instructions of the copy are harmless if the
 * compiler has only moved them out of a loop, but not if they call or branch.
 */
static bool has_other_ways(const struct walk *walk)
{
	const struct body *host = walk->host;

	for (const struct instruction *one = host->at; one < host->at + host->count; one++) {
		if (walk->is_inside[one - host->at])
			continue;
		if ((one->flow != FLOW_CALL && is_past_start(walk, one->target)) ||
		    (instruction_goes_on(one) && !one->is_padding && one->flow != FLOW_CALL &&
		     is_past_start(walk, instruction_end(one))))
			return true;
		if (walk->copy->start_count == 1 && one->flow != FLOW_NEXT && is_of_copy(walk, one))
			return true;
	}
	return false;
}

/* A jump out of the host can be to its cold part, which may lead back to anywhere. */
static bool may_lead_to_end(const struct walk *walk, const struct instruction *from)
{
	const struct addresses *ends = &walk->passage.ends;
	const struct instruction *next = body_at(walk->host, instruction_end(from));

	while (next && next->is_padding && !has(ends, next->address))
		next = body_at(walk->host, instruction_end(next));
	return (instruction_goes_on(from) && next && has(ends, next->address)) ||
	       (from->flow != FLOW_CALL && has(ends, from->target)) ||
	       (from->flow == FLOW_JUMP && !body_at(walk->host, from->target));
}

static void find_skips(struct walk *walk)
{
	const struct body *host = walk->host;

	for (const struct instruction *one = host->at; one < host->at + host->count; one++)
		if (!walk->is_inside[one - host->at] && !one->is_padding &&
		    may_lead_to_end(walk, one) && place_takes_probe(walk->program, one))
			append(&walk->passage.skips, one->address);
}

static bool all_take_probes(const struct walk *walk, const struct addresses *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!place_takes_probe(walk->program, body_at(walk->host, list->at[i])))
			return false;
	return true;
}

struct passage passage_find(const struct program *program, const struct body *host,
			    const struct inlined_copy *copy, __u64 start)
{
	__autofree bool *is_inside = checked(calloc(host->count + 1, sizeof(bool)));
	__autofree bool *is_target = checked(calloc(host->count + 1, sizeof(bool)));
	struct walk walk = { program, host, copy, { .start = start }, is_inside, is_target };
	const struct instruction *first = body_at(host, start), *target;
	struct passage *passage = &walk.passage;

	for (size_t i = 0; i < host->count; i++) {
		target = host->at[i].flow == FLOW_CALL ? NULL : body_at(host, host->at[i].target);
		if (target)
			is_target[target - host->at] = true;
	}
	if (!host->is_certain || !first || !goes_on_at(&walk, first))
		return *passage;

	passage->is_known = true;
	take_in(&walk, first);
	follow_all(&walk);
	passage->is_known = passage->is_known && passage->ends.count && !has_other_ways(&walk) &&
			    place_takes_probe(program, first) &&
			    all_take_probes(&walk, &passage->ends) &&
			    all_take_probes(&walk, &passage->loops);
	if (passage->is_known && passage->calls.count)
		find_skips(&walk);
	return *passage;
}

bool passage_is_crossed(const struct passage *passage, const struct passage *other)
{
	for (size_t i = 0; i < other->ends.count; i++)
		if (other->ends.at[i] != passage->start && has(&passage->inside, other->ends.at[i]))
			return true;
	return has(&passage->inside, other->start);
}

bool passage_has(const struct passage *passage, __u64 address)
{
	return has(&passage->inside, address);
}

void passage_free(struct passage *passage)
{
	free(passage->inside.at);
	free(passage->ends.at);
	free(passage->loops.at);
	free(passage->calls.at);
	free(passage->skips.at);
}
