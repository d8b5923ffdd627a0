/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of extpmu record, which mixes its own options with perf record's. */
#ifndef TOOLS_CMD_RECORD_OPTIONS_H
#define TOOLS_CMD_RECORD_OPTIONS_H

#include "tasks/plan.h"

struct perf_argument {
	const char *text;
	bool is_events;
};

struct record_options {
	const char **elfs;
	size_t elf_count;
	const char *output;
	int core;
	struct plan_request reads;
	/* The value of -C, or NULL. */
	const char *cpus;
	/* What goes on to perf. */
	struct perf_argument *arguments;
	size_t count;
	bool has_events;
	char **command;
};

/* Exits on bad usage. */
void record_options_parse(struct record_options *options, int argc, char **argv);

#endif
