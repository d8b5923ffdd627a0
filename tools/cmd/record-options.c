// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#include "cmd/options.h"
#include "cmd/perf-values.h"
#include "cmd/record-options.h"
#include "cmd/stacks.h"
#include "cmd/tasks-options.h"
#include "pmu/cpu.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

static const char usage[] =
	"usage: extpmu record --elf FIRMWARE[@+OFFSET]... [--core N] [--tasks[=SOURCE]]\n"
	"                     [--watch VARIABLE]... [--stacks[=BYTES]] [--last TIME]\n"
	"                     [--until FUNCTION]... [--until-stuck TIME]\n"
	"                     [perf record options] [-- COMMAND]\n"
	"       extpmu record --core N [OPTION]... [-- COMMAND]\n\n"
	"Samples a core until COMMAND ends or Ctrl-C. A copy of the ELF goes in\n"
	"extpmu-firmware/, beside the recording: move the two together, and run\n"
	"perf report in their folder. A core that Linux runs needs no ELF.\n\n"
	"  --elf FIRMWARE      a file that the core runs, OFFSET above where it was linked;\n"
	"                      may be repeated. 'extpmu symbolize' can also add it later.\n"
	"  --core N            the core; the default is the one that runs firmware\n"
	"  --tasks[=SOURCE]    make each task of FreeRTOS, Zephyr or ThreadX a thread; SOURCE\n"
	"                      is auto, the default, or memory or contextidr\n"
	"  --watch VARIABLE    record a global or static with each sample; up to 8 times\n"
	"  --stacks[=BYTES]    halt the core for each sample, 100 times a second, and give\n"
	"                      each its call chain from up to BYTES of the stack\n"
	"  --last TIME         keep only the last TIME, such as 2s, in memory until the end\n"
	"  --until FUNCTION    stop at a sample in that function, and exit with 3\n"
	"  --until-stuck TIME  stop after that long in one small loop, and exit with 4\n"
	"                      With any of these three, a reset stops it too, with status 5.\n"
	"  --idle FUNCTIONS    for --until-stuck: functions whose loop is idle, and not stuck\n"
	"  -e, --event EVENTS  what to sample, in place of the PC on a timer; may be repeated\n"
	"  -F, --freq HZ       samples a second, up to 1000000; above 100000 that occupies a CPU\n"
	"  -o, --output FILE   the recording; the default is perf.data\n";

enum {
	ELF = LONG_ONLY, CORE, TASKS, WATCH, STACKS, LAST, UNTIL, UNTIL_STUCK, IDLE,
	/* perf's. */
	FILTER, PFM_EVENTS, CLANG_OPT, CLANG_PATH, MMAP_FLUSH, CALL_GRAPH, PROC_MAP_TIMEOUT,
	VMLINUX, AFFINITY, MAX_SIZE, NUM_THREAD_SYNTHESIZE, CONTROL, SYNTH, SETUP_FILTER,
	ALL_KERNEL, ALL_USER, BUILDID_ALL, BUILDID_MMAP, NO_BPF_EVENT, NO_BUFFERING, SAMPLE_CPU,
	SAMPLE_IDENTIFIER, STRICT_FREQ,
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
	{ "stacks", optional_argument, NULL, STACKS },
	{ "last", required_argument, NULL, LAST },
	{ "until", required_argument, NULL, UNTIL },
	{ "until-stuck", required_argument, NULL, UNTIL_STUCK },
	{ "idle", required_argument, NULL, IDLE },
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
	{ "timestamp", no_argument, NULL, 'T' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "no-buildid", no_argument, NULL, 'B' },
	{ "no-buildid-cache", no_argument, NULL, 'N' },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "period", no_argument, NULL, 'P' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "raw-samples", no_argument, NULL, 'R' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "all-kernel", no_argument, NULL, ALL_KERNEL },
	{ "all-user", no_argument, NULL, ALL_USER },
	{ "buildid-all", no_argument, NULL, BUILDID_ALL },
	{ "buildid-mmap", no_argument, NULL, BUILDID_MMAP },
	{ "no-bpf-event", no_argument, NULL, NO_BPF_EVENT },
	{ "no-buffering", no_argument, NULL, NO_BUFFERING },
	{ "sample-cpu", no_argument, NULL, SAMPLE_CPU },
	{ "sample-identifier", no_argument, NULL, SAMPLE_IDENTIFIER },
	{ "strict-freq", no_argument, NULL, STRICT_FREQ },
	{}
};

static const int repeatable[] = {
	WATCH, UNTIL, IDLE, ELF, 'e', 'G', 'j', FILTER, PFM_EVENTS, CLANG_OPT, 0
};

static void pass_on(struct record_options *options, const char *text, bool is_events)
{
	options->arguments = grow_array(options->arguments, options->count,
					sizeof(*options->arguments));
	options->arguments[options->count++] = (struct perf_argument) { text, is_events };
}

/* Return: whether we do what the option asks. With any other value, perf has the last word. */
static bool understand(struct perf_settings *settings, int option, const char *value)
{
	switch (option) {
	case 'F':
		return perf_frequency(&settings->frequency, value);
	case 'c':
		return perf_number(&settings->period, value);
	case 'm':
		return perf_ring_size(&settings->ring_size, value);
	case MAX_SIZE:
		return perf_size(&settings->max_size, value);
	case 'D':
		return perf_delay(&settings->delay_ns, value);
	case 'k':
		return perf_clock(&settings->clock, value);
	case 'r':
		return perf_level(&settings->priority, value, sched_get_priority_max(SCHED_FIFO));
	case 'z':
		return perf_level(&settings->compression, value ?: "1", ZSTD_maxCLevel());
	case CALL_GRAPH:
	case 'g':
		settings->sample_type |= PERF_SAMPLE_CALLCHAIN;
		return option == 'g' || !strcmp(value, "fp");
	case 'P':
		settings->sample_type |= PERF_SAMPLE_PERIOD;
		return true;
	case 'R':
		settings->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
		return true;
	case SAMPLE_IDENTIFIER:
		settings->sample_type |= PERF_SAMPLE_IDENTIFIER;
		return true;
	case 'B':
	case 'N':
		return settings->no_cache = true;
	case 'q':
		return settings->quiet = true;
	case ALL_KERNEL:
		return settings->all_kernel = true;
	case ALL_USER:
		return settings->all_user = true;
	case STRICT_FREQ:
		return settings->strict_frequency = true;
	/* These ask for what we do anyway, or tune work that we have no need of. */
	case 'a': case 'C': case 'i': case 'T': case 'v':
	case BUILDID_ALL: case BUILDID_MMAP: case NO_BPF_EVENT: case NO_BUFFERING: case SAMPLE_CPU:
	case MMAP_FLUSH: case NUM_THREAD_SYNTHESIZE: case PROC_MAP_TIMEOUT: case SYNTH:
		return true;
	default:
		return false;
	}
}

static void take_perf_word(struct record_options *options, int option, const char *word)
{
	pass_on(options, word, false);
	if (!understand(&options->settings, option, optarg) && !options->for_perf_only)
		options->for_perf_only = word;
}

static void take_perf_option(struct record_options *options, const struct option *option)
{
	if (option->val >= FIRST_REFUSED)
		errx(EXIT_USAGE, "--%s is not supported: the symbols go into one plain file",
		     option->name);
	if (option->val == 'C')
		options->cpus = optarg;
	take_perf_word(options, option->val,
		       text_of("--%s%s%s", option->name, optarg ? "=" : "", optarg ?: ""));
}

static void check_together(const struct record_options *options)
{
	const struct perf_settings *settings = &options->settings;
	struct stat status;

	if (!options->elf_count && (options->reads.source || options->reads.watch_count))
		errx(EXIT_USAGE, "%s needs the firmware's ELF file; name it with --elf",
		     options->reads.source ? "--tasks" : "--watch");
	if (!options->elf_count && options->core == ANY_CORE)
		errx(EXIT_USAGE, "name the firmware with --elf, or a core with --core\n%s", usage);
	if (!strcmp(options->output, "-") ||
	    (!stat(options->output, &status) && !S_ISREG(status.st_mode)))
		errx(EXIT_USAGE, "cannot record to %s: the symbols go into one plain file",
		     options->output);
	if (options->flight.idle && !options->flight.stuck_ns)
		errx(EXIT_USAGE, "--idle goes with --until-stuck");
	if (settings->frequency && settings->period)
		errx(EXIT_USAGE, "give a frequency with -F or a period with -c, but not both");
	if (settings->all_user && settings->all_kernel)
		errx(EXIT_USAGE, "give --all-user or --all-kernel, but not both");
}

void record_options_parse(struct record_options *options, int argc, char **argv)
{
	struct option_reader reader = {
		.names = names, .repeatable = repeatable, .usage = usage,
		.passes_unknown = true,
	};
	int option;

	*options = (struct record_options) {
		.output = "perf.data", .core = ANY_CORE, .settings.clock = CLOCK_MONOTONIC,
	};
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
		case STACKS:
			options->stacks = stacks_option(optarg);
			break;
		case LAST:
			options->flight.last_ns = time_option("--last", optarg);
			break;
		case UNTIL:
			name_append(&options->flight.until, optarg);
			break;
		case IDLE:
			name_append(&options->flight.idle, optarg);
			break;
		case UNTIL_STUCK:
			options->flight.stuck_ns = time_option("--until-stuck", optarg);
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
			take_perf_word(options, optopt,
				       optopt ? text_of("-%c", optopt) : argv[optind - 1]);
			break;
		default:
			take_perf_option(options, find_option(names, option));
		}
	}
	options->command = argv + optind;
	check_together(options);
}
