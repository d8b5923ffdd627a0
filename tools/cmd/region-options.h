/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of extpmu region. */
#ifndef TOOLS_CMD_REGION_OPTIONS_H
#define TOOLS_CMD_REGION_OPTIONS_H

#include "region/source.h"
#include "region/trigger.h"

struct region_request {
	/* The text of --func, or NULL for --start and --end. */
	const char *name;
	struct trigger start, end;
};

struct region_options {
	struct region_request *regions;
	size_t region_count;
	struct source *sources;
	size_t source_count;
	/* 0 to measure the command. */
	pid_t pid;
	const char *separator;
	bool json;
	char **command;
};

/* Exits on bad usage. */
void region_options_parse(struct region_options *options, int argc, char **argv);

#endif
