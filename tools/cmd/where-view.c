// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/vector.h"
#include "cmd/places.h"
#include "cmd/where-view.h"
#include "firmware/source.h"
#include "util/alloc.h"
#include "util/text.h"

#define MAX_PLACES	5
#define MAX_TASKS	4
/* A share of less than this, in percent, is not worth a mention. */
#define LEAST_PERCENT	0.5
/* The smallest instruction, in Thumb code. */
#define LEAST_INSTRUCTION 2

static bool is_asleep(const struct report *report)
{
	if (isnan(report->gauges.awake_percent))
		return report->activity == CPU_ASLEEP;
	return report->gauges.awake_percent < LEAST_PERCENT;
}

static void print_levels(const struct report *report)
{
	static const char * const names[LEVELS] = { "EL0", "EL1", "EL0/EL1", "EL2", "EL3" };
	const char *joint = " at";

	for (int is_secure = 0; is_secure < 2; is_secure++) {
		for (enum level level = 0; level < LEVELS; level++) {
			double percent = report_percent(report, report->levels[is_secure][level]);

			if (percent < LEAST_PERCENT)
				continue;
			printf("%s %s %s", joint, is_secure ? "Secure" : "Non-secure",
			       names[level]);
			if (percent < 100 - LEAST_PERCENT)
				printf(" (%.0f%%)", percent);
			joint = " and";
		}
	}
}

static void print_heading(int core, const struct report *report)
{
	static const char * const verdicts[] = {
		[CORE_MOVES] = "", [CORE_IDLE] = "idle, ", [CORE_STUCK] = "stuck, ",
	};
	double asleep_percent = 100 - report->gauges.awake_percent;

	printf("Core %d: %s%s", core, verdicts[report->stuck.kind],
	       cpu_activity_name(is_asleep(report) ? CPU_ASLEEP : CPU_RUNNING));
	print_levels(report);
	if (!is_asleep(report) && asleep_percent >= LEAST_PERCENT)
		printf(", and asleep for %.0f%% of the time", asleep_percent);
	putchar('\n');
}

static void print_tasks(const struct report *report)
{
	const struct shares *tasks = &report->tasks;
	size_t count = 0;

	while (count < MIN(tasks->count, MAX_TASKS) &&
	       report_percent(report, tasks->at[count].samples) >= LEAST_PERCENT)
		count++;
	if (count == 1 || (count && report->stuck.takes_interrupts && count == 2 &&
			   tasks->at[1].name[0] == '[')) {
		printf("  Task: %s\n", tasks->at->name);
		return;
	}
	for (size_t i = 0; i < count; i++)
		printf("%s%s %.0f%%%s", i ? "" : "  Tasks: ", tasks->at[i].name,
		       report_percent(report, tasks->at[i].samples), i + 1 < count ? ", " : "\n");
}

static void print_places(const struct report *report, struct atlas *atlas)
{
	for (size_t i = 0; i < MIN(report->functions.count, MAX_PLACES); i++) {
		const struct share *share = &report->functions.at[i];
		double percent = report_percent(report, share->samples);
		struct place place = share->place;
		char lead[sizeof("  100.0%  ")];

		snprintf(lead, sizeof(lead), "  %5.1f%%  ", percent);
		if (i && percent < LEAST_PERCENT)
			break;
		atlas_find_image(atlas, &place);
		if (place.address == cpu_asleep_ip())
			printf("%sasleep, and giving no address\n", lead);
		else
			print_place(lead, &place);
	}
}

static int by_line(const void *a, const void *b)
{
	const struct source_frame *first = a, *second = b;

	return strcmp(first->file, second->file) ?: COMPARE(first->line, second->line);
}

/* Adds the lines of an address, with those of its inlined calls. */
static void add_lines(struct source_frames *lines, const struct place *near, __u64 address)
{
	struct source_frames frames = place_source(near, address);

	for (struct source_frame *frame = frames.at; frame < frames.at + frames.count; frame++) {
		if (!frame->file)
			continue;
		lines->at = grow_array(lines->at, lines->count, sizeof(*frame));
		lines->at[lines->count++] = *frame;
		*frame = (struct source_frame) {};
	}
	source_free(&frames);
}

/* A core may report only some addresses, so the lines come from all the loop's code. */
static void print_lines(const struct stuck_verdict *verdict)
{
	const struct loop *loop = &verdict->loop;
	const struct place *home = &loop->home;
	struct source_frames lines = {};

	for (__u64 at = 0; at <= loop->last - loop->first; at += LEAST_INSTRUCTION)
		add_lines(&lines, home, loop->first + at);
	for (size_t i = 0; i < verdict->place_count; i++)
		add_lines(&lines, &verdict->places[i], verdict->places[i].address);
	if (lines.count) {
		qsort(lines.at, lines.count, sizeof(*lines.at), by_line);
		puts("  The loop's lines:");
	}
	for (const struct source_frame *line = lines.at; line < lines.at + lines.count; line++)
		if (line == lines.at || by_line(line - 1, line))
			printf("    %s:%d in %s\n", line->file, line->line, line->function);
	source_free(&lines);
}

static void print_vector(const struct stuck_verdict *verdict, struct atlas *atlas)
{
	static const char * const claims[] = {
		[PERHAPS_VECTOR] = "No code is known there. It may be the exception vector",
		[IN_VECTOR] = "It spins in the exception vector",
		[AFTER_VECTOR] = "It spins in the handler of the exception vector",
	};
	struct vector vector = vector_find(atlas, &verdict->loop.home);

	if (vector.relation && (vector.relation != PERHAPS_VECTOR || verdict->place_count == 1))
		printf("  %s at offset 0x%x:\n    %s,\n    taken %s.\n", claims[vector.relation],
		       vector.offset, vector.kind, vector.origin);
}

static void print_sleep(const struct report *report)
{
	const struct loop *loop = &report->stuck.loop;

	if (!is_asleep(report) && loop->has_wfi)
		puts("  It runs through its WFI, as it does while a masked interrupt is pending.");
	else if (loop->has_wfe)
		puts("  It waits in WFE, as for a lock or another core.");
	else if (is_asleep(report) && loop->is_decoded && !loop->has_wfi)
		puts("  It is not at a WFI, so it may be in a bus access that never ends.");
	else if (is_asleep(report))
		puts("  Nothing woke it from its WFI: its interrupts are masked, or none came.");
}

static void print_loop(const struct report *report, struct atlas *atlas)
{
	const struct stuck_verdict *verdict = &report->stuck;
	const struct loop *loop = &verdict->loop;

	if (verdict->place_count) {
		printf("  Every sample%s falls in one loop, at 0x%llx",
		       verdict->takes_interrupts ? " outside interrupts" : "", loop->first);
		printf(loop->last > loop->first ? "-0x%llx.\n" : ".\n", loop->last);
		print_vector(verdict, atlas);
	}
	print_sleep(report);
	print_lines(verdict);
}

void print_whereabouts(int core, const struct report *report, struct atlas *atlas)
{
	print_heading(core, report);
	print_tasks(report);
	print_places(report, atlas);
	if (report->stuck.kind == CORE_STUCK)
		print_loop(report, atlas);
	if (report->went_down)
		puts("  It was reset or powered off meanwhile.");
	if (report->lost * 100 >= report->samples)
		printf("  %llu of %llu samples were lost.\n", report->lost,
		       report->lost + report->samples);
	for (size_t i = 0; i < report->note_count; i++)
		printf("  %s.\n", report->notes[i]);
}
