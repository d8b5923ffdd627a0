// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/messages.h"
#include "cmd/tasks-options.h"
#include "firmware/lookup.h"
#include "util/alloc.h"
#include "util/text.h"

static enum task_source source_called(const char *name)
{
	for (enum task_source source = TASKS_AUTO; name && source < TASK_SOURCES; source++)
		if (!strcasecmp(name, task_source_names[source]))
			return source;
	return TASKS_NONE;
}

enum task_source tasks_option(char **argv)
{
	if (!optarg)
		return source_called(argv[optind]) ? source_called(argv[optind++]) : TASKS_AUTO;
	if (!source_called(optarg))
		errx(EXIT_USAGE, "--tasks takes auto, memory or contextidr, not '%s'", optarg);
	return source_called(optarg);
}

void watch_option(struct plan_request *request, const char *text)
{
	if (request->watch_count == MAX_WATCHES)
		errx(EXIT_USAGE, "--watch may be given at most %d times", MAX_WATCHES);
	request->watches[request->watch_count++] = text;
}

const bool *idle_option(const struct imageset *images, const char *names)
{
	bool *chosen;

	if (!names)
		return NULL;
	if (!images->count)
		errx(EXIT_USAGE, "--idle needs the firmware's ELF file; name it with --elf");
	chosen = checked(calloc(images->function_count + 1, sizeof(*chosen)));
	or_exit(lookup_functions(chosen, images, names));
	return chosen;
}
