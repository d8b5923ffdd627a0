// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <extpmu/region.h>

#include "region/callers.h"
#include "region/outline.h"
#include "region/place.h"
#include "region/passage.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define POINTS_PER_LINE	24
/* How many tail-called functions are searched for a way back to an entry. */
#define MAX_TAIL_CALLED	16
#define MAX_HOSTS_NAMED	3
#define MAX_CALLERS	512

struct maker {
	const struct program *program;
	const struct symbol *entries;
	size_t entry_count;
	FILE *to;
	size_t points;
	__u64 frame;
	struct addresses copy_starts;
	__u64 tail_called[MAX_TAIL_CALLED];
	size_t tail_called_count;
	/* The copies that are not covered, and the names of the first functions that have them. */
	size_t missed;
	const char *hosts[MAX_HOSTS_NAMED + 1];
	size_t host_count;
};

static void add_point(struct maker *maker, const char *kind, __u64 address)
{
	__u64 offset = 0;

	program_code_offset(maker->program, address, &offset);
	fprintf(maker->to, "%s=%#llx", kind, offset);
	fputc(++maker->points % POINTS_PER_LINE ? ' ' : '\n', maker->to);
}

static bool is_entry(const struct maker *maker, __u64 address)
{
	for (size_t i = 0; i < maker->entry_count; i++)
		if (maker->entries[i].address == address)
			return true;
	return false;
}

static bool is_tail_call(const struct body *body, const struct instruction *instruction)
{
	return instruction->flow == FLOW_JUMP && !body_at(body, instruction->target);
}

static void note_tail_call(struct maker *maker, __u64 target)
{
	for (size_t i = 0; i < maker->tail_called_count; i++)
		if (maker->tail_called[i] == target)
			return;
	if (maker->tail_called_count < MAX_TAIL_CALLED)
		maker->tail_called[maker->tail_called_count++] = target;
}

static void add_loops(struct maker *maker, const struct body *body)
{
	for (const struct instruction *one = body->at; one < body->at + body->count; one++) {
		if (one->flow == FLOW_CALL || !one->target)
			continue;
		if (!is_entry(maker, one->target) && is_tail_call(body, one))
			note_tail_call(maker, one->target);
		if (is_entry(maker, one->target) && place_takes_probe(maker->program, one))
			add_point(maker, "loop", one->address);
	}
}

/* Return: whether every way out of @body has a point. */
static bool add_ways_out(struct maker *maker, const struct body *body)
{
	bool has_all = body->is_whole;

	for (const struct instruction *one = body->at; one < body->at + body->count; one++) {
		if (one->flow != FLOW_RETURN && one->flow != FLOW_INDIRECT_JUMP &&
		    !is_tail_call(body, one))
			continue;
		/* A jump to the cases of a switch may run a million times in one call. */
		if (!body->is_certain || (one->flow == FLOW_INDIRECT_JUMP && body->has_orphans) ||
		    !place_takes_probe(maker->program, one) ||
		    maker->points >= EXTPMU_REGION_POINT_LIMIT / 2)
			has_all = false;
		else
			add_point(maker, one->flow == FLOW_RETURN ? "exit" : "jump", one->address);
	}
	return has_all;
}

static int add_entry(struct maker *maker, __u64 address, const char *name)
{
	struct body body;
	__u64 frame = 0;

	if (place_check(maker->program, address, name))
		return -1;
	body = body_read(maker->program, address);
	add_loops(maker, &body);
	add_point(maker, add_ways_out(maker, &body) ? "entry" : "open_entry", address);
	for (size_t i = 0; i < body.count; i++)
		frame += body.at[i].reserves;
	maker->frame = MAX(maker->frame, frame);
	free(body.at);
	return 0;
}

/* Functions that tail-call each other are one loop, however the source looks. */
static void add_loops_through_others(struct maker *maker)
{
	for (size_t i = 0; i < maker->tail_called_count; i++) {
		struct body body = body_read(maker->program, maker->tail_called[i]);

		add_loops(maker, &body);
		free(body.at);
	}
}

static void add_callers(struct maker *maker)
{
	struct caller callers[MAX_CALLERS];
	size_t room = EXTPMU_REGION_POINT_LIMIT - MIN(maker->points, EXTPMU_REGION_POINT_LIMIT);
	size_t count = callers_find(callers, MIN(room, MAX_CALLERS), maker->program,
				    maker->entry_count ? maker->entries->address : 0,
				    maker->copy_starts.at, maker->copy_starts.count);

	for (size_t i = 0; i < count; i++) {
		__autofree char *kind = text_of("caller/%u", callers[i].frame);

		add_point(maker, kind, callers[i].return_address);
	}
}

static void miss(struct maker *maker, const struct inlined_copy *copy)
{
	const char *name = copy->host_name ?: "?";

	maker->missed++;
	for (size_t i = 0; i < maker->host_count; i++)
		if (!strcmp(maker->hosts[i], name))
			return;
	if (maker->host_count < ARRAY_SIZE(maker->hosts))
		maker->hosts[maker->host_count++] = name;
}

static bool is_in_any(const struct passage *all, size_t count, __u64 address)
{
	while (count--)
		if (passage_has(&all[count], address))
			return true;
	return false;
}

/* @passage is among the @count of its host. */
static void add_passage(struct maker *maker, const struct passage *passage,
			const struct passage *all, size_t count)
{
	struct addresses *starts = &maker->copy_starts;

	starts->at = grow_array(starts->at, starts->count, sizeof(*starts->at));
	starts->at[starts->count++] = passage->start;
	add_point(maker, "copy_start", passage->start);
	for (size_t i = 0; i < passage->ends.count; i++)
		add_point(maker, "copy_end", passage->ends.at[i]);
	for (size_t i = 0; i < passage->loops.count; i++)
		add_point(maker, "loop", passage->loops.at[i]);
	for (size_t i = 0; i < passage->calls.count; i++)
		add_point(maker, "copy_call", passage->calls.at[i]);
	for (size_t i = 0; i < passage->skips.count; i++)
		if (!is_in_any(all, count, passage->skips.at[i]))
			add_point(maker, "copy_skip", passage->skips.at[i]);
}

/* A copy counts only if all its @own passages do. They are among the @count of its host. */
static bool can_cover(const struct maker *maker, const struct passage *own, size_t own_count,
		      const struct passage *all, size_t count)
{
	size_t points = maker->points;

	for (const struct passage *one = own; one < own + own_count; one++) {
		points += 1 + one->ends.count + one->loops.count + one->calls.count +
			  one->skips.count;
		if (!one->is_known || points > EXTPMU_REGION_POINT_LIMIT)
			return false;
		for (const struct passage *other = all; other < all + count; other++)
			if (other != one &&
			    (passage_is_crossed(one, other) || passage_is_crossed(other, one)))
				return false;
	}
	return own_count;
}

/* The @count @copies have one host. */
static void add_copies_in_host(struct maker *maker, const struct inlined_copy *copies, size_t count)
{
	struct body host = body_read(maker->program, copies->host);
	struct passage *all = NULL, *own;
	size_t total = 0;

	for (const struct inlined_copy *copy = copies; copy < copies + count; copy++) {
		for (size_t i = 0; i < copy->start_count; i++) {
			all = grow_array(all, total, sizeof(*all));
			all[total++] = passage_find(maker->program, &host, copy, copy->starts[i]);
		}
	}
	own = all;
	for (const struct inlined_copy *copy = copies; copy < copies + count; copy++) {
		bool is_covered = can_cover(maker, own, copy->start_count, all, total);

		if (!is_covered)
			miss(maker, copy);
		for (size_t i = 0; i < copy->start_count; i++, own++)
			if (is_covered)
				add_passage(maker, own, all, total);
	}
	while (total)
		passage_free(&all[--total]);
	free(all);
	free(host.at);
}

static void add_copies(struct maker *maker, const struct inlined_copies *copies)
{
	for (size_t first = 0, next = 0; first < copies->count; first = next) {
		while (next < copies->count && copies->at[next].host == copies->at[first].host)
			next++;
		if (maker->points < EXTPMU_REGION_POINT_LIMIT) {
			add_copies_in_host(maker, copies->at + first, next - first);
			continue;
		}
		while (first < next)
			miss(maker, &copies->at[first++]);
	}
}

static char *describe_cover(const struct maker *maker, size_t copy_count)
{
	char *text;
	size_t size;
	FILE *to = checked(open_memstream(&text, &size));

	fprintf(to, "%s%zu of its %zu inlined copies, and not %s in ",
		maker->entry_count ? "calls of the function itself and of " : "calls of ",
		copy_count - maker->missed, copy_count, maker->missed > 1 ? "those" : "the one");
	for (size_t i = 0; i < maker->host_count; i++) {
		__autofree char *name = name_shown(maker->hosts[i]);

		fprintf(to, "%s%s", i ? ", " : "", i < MAX_HOSTS_NAMED ? name : "and others");
	}
	fclose(to);
	return checked(text);
}

/* With its first statements inlined, the piece that is left of a function is no call of it. */
static size_t count_entries(const struct function_symbols *function,
			    const struct inlined_copies *copies)
{
	const char *first = function->count ? function->at->name : NULL;

	return first && copies->count && name_is_fragment(first) ? 0 : function->count;
}

int outline_make(struct outline *outline, const struct program *program, const char *name,
		 const struct function_symbols *function, const struct inlined_copies *copies)
{
	struct maker maker = {
		.program = program, .entries = function->at,
		.entry_count = count_entries(function, copies),
	};
	struct extent extent = {};
	size_t size;
	int ret = 0;

	*outline = (struct outline) {};
	maker.to = checked(open_memstream(&outline->text, &size));
	for (size_t i = 0; !ret && i < maker.entry_count; i++)
		ret = add_entry(&maker, maker.entries[i].address, name);
	add_loops_through_others(&maker);
	add_copies(&maker, copies);
	if (program->file.header.e_machine == EM_X86_64 && !program->is_go)
		add_callers(&maker);

	if (maker.entry_count) {
		outline->address = maker.entries->address;
		extent = program_extent_at(program, outline->address);
	} else if (maker.copy_starts.count) {
		outline->address = *maker.copy_starts.at;
	}
	free(maker.copy_starts.at);
	fprintf(maker.to, "length=%llu frame=%llu goroutines=%d",
		extent.is_exact ? extent.end - outline->address : 0, MIN(maker.frame, ~0U),
		program->is_go);
	fclose(maker.to);

	if (!ret && !maker.entry_count && !maker.copy_starts.count)
		ret = fail("'%s' is always inlined, and no copy has an end that can be known; %s",
			   name, "name a caller, or build it with noinline");
	if (maker.missed)
		outline->covers = describe_cover(&maker, copies->count);
	else if (function->is_split && !function->is_one_clone && !copies->count && !program->dwarf)
		outline->covers = text_of("calls that are not inlined; %s",
					  "some are, and only a build with -g shows where");
	return ret;
}
