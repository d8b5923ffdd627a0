// SPDX-License-Identifier: GPL-2.0
/* extpmu: the little that stock perf cannot do alone. */

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/passes.h"
#include "cmd/record.h"
#include "cmd/region.h"
#include "cmd/selftest.h"
#include "cmd/stat.h"
#include "cmd/status.h"
#include "cmd/symbolize.h"
#include "cmd/timeline.h"
#include "cmd/top.h"
#include "cmd/where.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/version.h"

static const struct subcommand {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", record_main, "profile firmware or a Linux core, for perf report" },
	{ "symbolize", symbolize_main, "give names to a recording afterwards, or rescue it" },
	{ "passes", passes_main, "time a handler, task or loop in a recording, and gate on it" },
	{ "timeline", timeline_main, "turn a recording into a trace that Perfetto shows" },
	{ "top", top_main, "show what a core is doing, each second" },
	{ "where", where_main, "say where each core is now, and whether it is stuck" },
	{ "region", region_main, "measure any event between two points of Linux code" },
	{ "stat", stat_main, "print a core's IPC, load and stalls, or an MVP's counts" },
	{ "status", status_main, "say whether each PMU can be used now, and if not, why" },
	{ "selftest", selftest_main, "check this board's cores, and print a report on them" },
};

static void print_usage(FILE *to)
{
	fputs("usage: extpmu COMMAND [OPTION]...\n"
	      "       extpmu help [COMMAND]\n"
	      "       extpmu --version\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-9s %s\n", commands[i].name, commands[i].summary);
}

/* Otherwise the next file that is opened would get our output. Writes to these fail. */
static void occupy_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

/* Some file systems report a failed write only at the close. */
static void check_output(void)
{
	bool failed_before = ferror(stdout);

	if (fclose(stdout))
		warn("cannot write the results");
	else if (failed_before)
		warnx("cannot write the results");
	else
		return;
	_exit(1);
}

static const struct subcommand *find_command(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];

	if (name)
		warnx("there is no '%s' command", name);
	print_usage(stderr);
	exit(EXIT_USAGE);
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "";
	bool help = asks_for_help(first);

	occupy_closed_streams();
	atexit(check_output);
	if (!strcmp(first, "--version")) {
		puts("extpmu " VERSION);
		return 0;
	}
	if (help && argc > 2 && !asks_for_help(argv[2]))
		return find_command(argv[2])->run(2, (char *[]) { argv[2], "--help", NULL });
	if (help) {
		print_usage(stdout);
		return 0;
	}
	return find_command(argv[1])->run(argc - 1, argv + 1);
}
