/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of extpmu record, which mixes its own options with perf record's. */
#ifndef TOOLS_CMD_RECORD_OPTIONS_H
#define TOOLS_CMD_RECORD_OPTIONS_H

#include <time.h>

#include "pmu/stacks.h"
#include "tasks/plan.h"

struct perf_argument {
	const char *text;
	bool is_events;
};

/* What perf record's options ask for. A number that was not given is 0. */
struct perf_settings {
	__u64 frequency, period, ring_size, max_size, delay_ns;
	/* The fields to add to each sample. */
	__u64 sample_type;
	clockid_t clock;
	int compression, priority;
	bool quiet, strict_frequency, all_user, all_kernel, no_cache;
};

/* The flight recorder's options. */
struct flight_request {
	__u64 last_ns, stuck_ns;
	/* Lists of functions, or NULL. */
	char *until, *idle;
};

struct record_options {
	const char **elfs;
	size_t elf_count;
	const char *output;
	int core;
	struct plan_request reads;
	/* Zero without --stacks. */
	struct stack_limits stacks;
	struct flight_request flight;
	/* The value of -C, or NULL. */
	const char *cpus;
	char **command;

	/* perf record's options, as they were given and as we understand them. */
	struct perf_argument *arguments;
	size_t count;
	bool has_events;
	struct perf_settings settings;
	/* The first that only perf itself can carry out, or NULL. */
	const char *for_perf_only;
};

/* Exits on bad usage. */
void record_options_parse(struct record_options *options, int argc, char **argv);

static inline bool is_flight(const struct flight_request *flight)
{
	return flight->last_ns || flight->stuck_ns || flight->until;
}

#endif
