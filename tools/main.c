// SPDX-License-Identifier: GPL-2.0
/* extpmu: the little that stock perf cannot do alone. */

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "extpmu.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", record_main, "profile firmware, for perf report and perf annotate" },
	{ "passes", passes_main, "find the longest busy stretch in such a profile, and its cause" },
	{ "region", region_main, "measure any event between two points of Linux code" },
	{ "stat", stat_main, "print a core's IPC, busy share, miss rates and stalls" },
	{ "status", status_main, "say whether each PMU can be used now, and if not, why" },
};

static void print_usage(FILE *to)
{
	fputs("usage: extpmu COMMAND [--help]\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].summary);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : NULL;

	if (name && (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help"))) {
		print_usage(stdout);
		return 0;
	}
	for (size_t i = 0; name && i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i].name)) {
			/* getopt() starts its messages with this. */
			argv[1] = text_of("extpmu %s", name);
			return commands[i].run(argc - 1, argv + 1);
		}
	}

	if (name)
		warnx("there is no '%s' command", name);
	print_usage(stderr);
	return EXIT_USAGE;
}
