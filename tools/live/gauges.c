// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include <extpmu/a53.h>

#include "live/gauges.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"

/* Our events would turn someone else's exact counts into estimates, so they seldom try. */
#define READINGS_BETWEEN_TRIES	30
/* An event that has had no counter for longer than this is taking turns with others. */
#define MAX_WAITING_NS		(10 * NS_PER_MS)
#define MIN_SLEEPLESS_PERCENT	99

static void open_events(struct gauges *gauges, enum core_event first, enum core_event end)
{
	for (enum core_event event = first; event < end; event++) {
		struct counter_group *group = &gauges->groups[event];

		*group = (struct counter_group) {
			.pmu = gauges->pmu->path, .events = { gauges->names[event] }, .size = 1,
		};
		gauges->last[event] = (struct group_reading) {};
		group_open(group);
	}
	for (enum core_event event = first; event < end; event++)
		group_enable(&gauges->groups[event], true);
}

static void close_events(struct gauges *gauges, enum core_event first)
{
	for (enum core_event event = first; event < FIRST_SHARED; event++) {
		group_close(&gauges->groups[event]);
		gauges->groups[event] = (struct counter_group) { .error = EBUSY };
	}
}

static void open_counters(struct gauges *gauges)
{
	open_events(gauges, CYCLES, FIRST_SHARED);
	gauges->probe = (struct wfi_probe) {
		.cycles = &gauges->groups[CYCLES], .instructions = &gauges->groups[INSTRUCTIONS],
	};
}

void gauges_open(struct gauges *gauges, const struct cpu_pmu *pmu, bool with_counters)
{
	*gauges = (struct gauges) { .pmu = pmu };
	/* A core whose counters Linux drives has this event too, but does not list its name. */
	for (enum core_event event = 0; event < FIRST_SHARED; event++)
		gauges->names[event] = event == BUSY_NS ?
				       text_of("event=%#x", EXTPMU_A53_BUSY_TIME) :
				       text_of("%s%s", pmu->prefix, core_events[event][0]);
	close_events(gauges, 0);
	open_events(gauges, 0, CYCLES);
	if (with_counters && file_says(pmu->path, "caps/counting", "1"))
		open_counters(gauges);
	else
		gauges->readings_without = -1;
}

/* Gets the counts since the last interval ended. */
static void read_counts(struct gauges *gauges, struct count *counts, bool ends_interval)
{
	for (enum core_event event = 0; event < FIRST_SHARED; event++) {
		struct group_reading reading = gauges->last[event];

		group_read(&gauges->groups[event], &reading);
		counts[event] = count_between(&gauges->last[event], &reading, 0, 1);
		counts[event].error = gauges->groups[event].error;
		if (ends_interval)
			gauges->last[event] = reading;
	}
}

static bool counters_are_free(const struct count *counts)
{
	for (const struct count *count = counts + CYCLES; count < counts + FIRST_SHARED; count++) {
		double reachable_ns = count->enabled_ns - counts[LOST_NS].value;

		if (count->error == EBUSY || count->running_ns < reachable_ns - MAX_WAITING_NS)
			return false;
	}
	return true;
}

void gauges_yield(struct gauges *gauges)
{
	struct count counts[FIRST_SHARED];

	if (gauges->readings_without)
		return;
	read_counts(gauges, counts, false);
	if (counters_are_free(counts))
		return;
	close_events(gauges, CYCLES);
	gauges->readings_without = READINGS_BETWEEN_TRIES;
}

__s64 gauges_poll(struct gauges *gauges)
{
	if (gauges->readings_without || gauges->never_slept)
		return -1;
	return wfi_probe_look(&gauges->probe);
}

struct gauge_values gauges_read(struct gauges *gauges)
{
	struct count counts[CORE_EVENTS] = {};
	const struct core_counts core = {
		.of = counts, .runs = 1, .wfi = gauges->probe.verdict,
		.down_ns = gauges->probe.down_ns,
	};
	struct metric metrics[METRICS];

	read_counts(gauges, counts, true);
	gauges->probe.down_ns = 0;
	compute_metrics(&core, metrics);
	gauges->never_slept = metrics[METRIC_BUSY].value > MIN_SLEEPLESS_PERCENT;
	if (gauges->readings_without > 0 && !--gauges->readings_without)
		open_counters(gauges);
	return (struct gauge_values) {
		metrics[METRIC_BUSY].value, metrics[METRIC_IPC].value,
		metrics[METRIC_INTERRUPTS].value,
	};
}

void gauges_close(struct gauges *gauges)
{
	close_events(gauges, 0);
	for (enum core_event event = 0; event < FIRST_SHARED; event++)
		free(gauges->names[event]);
}
