// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/options.h"
#include "cmd/record-options.h"
#include "cmd/tasks-options.h"
#include "pmu/cpu.h"
#include "util/alloc.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu record --elf FIRMWARE[@+OFFSET]... [--core N] [--tasks[=SOURCE]]\n"
	"                     [--watch VARIABLE]... [perf record options] [-- COMMAND]\n"
	"       extpmu record --core N [perf record options] [-- COMMAND]\n\n"
	"Samples a core until COMMAND ends or Ctrl-C. A copy of the ELF goes in\n"
	"extpmu-firmware/, beside the recording: move the two together, and run\n"
	"perf report in their folder.\n\n"
	"  --elf FIRMWARE      a file that the core runs, OFFSET above where it was linked;\n"
	"                      may be repeated. 'extpmu symbolize' can also add it later.\n"
	"  --core N            the core; the default is the one that runs firmware\n"
	"  --tasks[=SOURCE]    make each task of FreeRTOS, Zephyr or ThreadX a thread; SOURCE\n"
	"                      is auto, the default, or memory or contextidr\n"
	"  --watch VARIABLE    record a global or static with each sample; up to 8 times\n"
	"  -e, --event EVENTS  what to sample, in place of the PC on a timer; may be repeated\n"
	"  -o, --output FILE   the recording; the default is perf.data\n";

enum {
	ELF = LONG_ONLY, CORE, TASKS, WATCH,
	/* perf's. */
	FILTER, PFM_EVENTS, CLANG_OPT, CLANG_PATH, MMAP_FLUSH, CALL_GRAPH, PROC_MAP_TIMEOUT,
	VMLINUX, AFFINITY, MAX_SIZE, NUM_THREAD_SYNTHESIZE, CONTROL, SYNTH, SETUP_FILTER,
	/* perf's that make something other than one plain file. */
	FIRST_REFUSED,
	SWITCH_OUTPUT = FIRST_REFUSED, SWITCH_OUTPUT_EVENT, SWITCH_MAX_FILES, THREADS,
	TIMESTAMP_FILENAME, KCORE, DRY_RUN,
};

static const struct option names[] = {
	{ "elf", required_argument, NULL, ELF },
	{ "core", required_argument, NULL, CORE },
	{ "tasks", optional_argument, NULL, TASKS },
	{ "watch", required_argument, NULL, WATCH },
	{ "event", required_argument, NULL, 'e' },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	/* perf's options from here on. Those with a value tell where COMMAND begins. */
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "realtime", required_argument, NULL, 'r' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "count", required_argument, NULL, 'c' },
	{ "freq", required_argument, NULL, 'F' },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "delay", required_argument, NULL, 'D' },
	{ "uid", required_argument, NULL, 'u' },
	{ "branch-filter", required_argument, NULL, 'j' },
	{ "clockid", required_argument, NULL, 'k' },
	{ "intr-regs", optional_argument, NULL, 'I' },
	{ "snapshot", optional_argument, NULL, 'S' },
	{ "compression-level", optional_argument, NULL, 'z' },
	{ "filter", required_argument, NULL, FILTER },
	{ "pfm-events", required_argument, NULL, PFM_EVENTS },
	{ "clang-opt", required_argument, NULL, CLANG_OPT },
	{ "clang-path", required_argument, NULL, CLANG_PATH },
	{ "mmap-flush", required_argument, NULL, MMAP_FLUSH },
	{ "call-graph", required_argument, NULL, CALL_GRAPH },
	{ "proc-map-timeout", required_argument, NULL, PROC_MAP_TIMEOUT },
	{ "vmlinux", required_argument, NULL, VMLINUX },
	{ "affinity", required_argument, NULL, AFFINITY },
	{ "max-size", required_argument, NULL, MAX_SIZE },
	{ "num-thread-synthesize", required_argument, NULL, NUM_THREAD_SYNTHESIZE },
	{ "control", required_argument, NULL, CONTROL },
	{ "synth", required_argument, NULL, SYNTH },
	{ "setup-filter", required_argument, NULL, SETUP_FILTER },
	{ "switch-output", optional_argument, NULL, SWITCH_OUTPUT },
	{ "switch-output-event", required_argument, NULL, SWITCH_OUTPUT_EVENT },
	{ "switch-max-files", required_argument, NULL, SWITCH_MAX_FILES },
	{ "threads", optional_argument, NULL, THREADS },
	{ "timestamp-filename", no_argument, NULL, TIMESTAMP_FILENAME },
	{ "kcore", no_argument, NULL, KCORE },
	{ "dry-run", no_argument, NULL, DRY_RUN },
	/* Listed so that it is not taken as short for --timestamp-filename. */
	{ "timestamp", no_argument, NULL, 'T' },
	{}
};

static const int repeatable[] = { WATCH, ELF, 'e', 'G', 'j', FILTER, PFM_EVENTS, CLANG_OPT, 0 };

static void pass_on(struct record_options *options, const char *text, bool is_events)
{
	options->arguments = grow_array(options->arguments, options->count,
					sizeof(*options->arguments));
	options->arguments[options->count++] = (struct perf_argument) { text, is_events };
}

static void take_perf_option(struct record_options *options, const struct option *option)
{
	if (option->val >= FIRST_REFUSED)
		errx(EXIT_USAGE, "--%s is not supported: the symbols go into one plain file",
		     option->name);
	if (option->val == 'C')
		options->cpus = optarg;
	pass_on(options, text_of("--%s%s%s", option->name, optarg ? "=" : "", optarg ?: ""), false);
}

void record_options_parse(struct record_options *options, int argc, char **argv)
{
	struct option_reader reader = {
		.names = names, .repeatable = repeatable, .usage = usage,
		.passes_unknown = true,
	};
	struct stat status;
	int option;

	*options = (struct record_options) { .output = "perf.data", .core = ANY_CORE };
	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case ELF:
			options->elfs = grow_array(options->elfs, options->elf_count,
						   sizeof(*options->elfs));
			options->elfs[options->elf_count++] = optarg;
			break;
		case CORE:
			options->core = number_option("--core", optarg);
			break;
		case TASKS:
			options->reads.source = tasks_option(argv);
			break;
		case WATCH:
			watch_option(&options->reads, optarg);
			break;
		case 'o':
			options->output = optarg;
			break;
		case 'e':
			pass_on(options, "-e", false);
			pass_on(options, optarg, true);
			options->has_events = true;
			break;
		case '?':
			pass_on(options, optopt ? text_of("-%c", optopt) : argv[optind - 1], false);
			break;
		default:
			take_perf_option(options, find_option(names, option));
		}
	}
	options->command = argv + optind;

	if (!options->elf_count && (options->reads.source || options->reads.watch_count))
		errx(EXIT_USAGE, "%s needs the firmware's ELF file; name it with --elf",
		     options->reads.source ? "--tasks" : "--watch");
	if (!options->elf_count && options->core == ANY_CORE)
		errx(EXIT_USAGE, "name the firmware with --elf, or a core with --core\n%s", usage);
	if (!strcmp(options->output, "-") ||
	    (!stat(options->output, &status) && !S_ISREG(status.st_mode)))
		errx(EXIT_USAGE, "cannot record to %s: the symbols go into one plain file",
		     options->output);
}
