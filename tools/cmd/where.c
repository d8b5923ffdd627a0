// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "cmd/stacks.h"
#include "cmd/tasks-options.h"
#include "cmd/where-stack.h"
#include "cmd/where-view.h"
#include "cmd/where.h"
#include "live/monitor.h"
#include "pmu/cpu-status.h"
#include "pmu/isolation.h"
#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/names.h"
#include "util/ping.h"
#include "util/text.h"

/* Two periods of the slowest tick in use, and 1,000 samples. */
#define LOOK_NS		(200 * NS_PER_MS)
#define PERIOD_NS	(200 * NS_PER_US)
#define POLL_NS		(20 * NS_PER_MS)
/* A reader that takes longer than this to answer may be stuck itself. */
#define PING_MS		250
/* For the trials of all cores together, so that the answer comes within a second. */
#define ALL_TRIAL_ROUNDS 4

static const char usage[] =
	"usage: extpmu where [--elf FILE]... [--core N] [--idle FUNCTIONS] [--stacks[=BYTES]]\n\n"
	"Says what state each core is in, where in its code, and whether it is stuck.\n\n"
	"  --elf FILE         give functions, lines and tasks from the firmware's ELF file,\n"
	"                     or Linux's lines from vmlinux or a .ko; may be repeated\n"
	"  --core N           look at this core alone\n"
	"  --idle FUNCTIONS   functions whose loop is idle, and not stuck\n"
	"  --stacks[=BYTES]   halt a firmware core once, briefly, and print its backtrace\n";

enum { ELF = LONG_ONLY, CORE, IDLE, STACKS };

struct look {
	struct monitor monitor;
	struct report report;
	int reader;
	/* Why it has no report, or NULL. */
	char *failure;
};

struct where {
	struct imageset images;
	struct monitor_options options;
	int core;
	/* Zero without --stacks. */
	struct stack_limits stacks;
	struct look *looks;
	size_t count;
};

static void add_elf(struct where *where, const char *text)
{
	struct kernel_file *file = kernel_file_open(text);

	if (file && !kernel_file_match(file)) {
		file->next = where->options.kernel_files;
		where->options.kernel_files = file;
		return;
	}
	if (file)
		warnx("%s", error_message());
	/* Another kernel than ours may be what a firmware core runs. */
	if (!file || (!file->is_module && !file->program))
		or_exit(imageset_add_option(&where->images, text));
	if (file)
		kernel_file_close(file);
}

static void parse_options(struct where *where, int argc, char **argv)
{
	static const struct option names[] = {
		{ "elf", required_argument, NULL, ELF },
		{ "core", required_argument, NULL, CORE },
		{ "idle", required_argument, NULL, IDLE },
		{ "stacks", optional_argument, NULL, STACKS },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct option_reader reader = {
		.names = names, .repeatable = (int []) { ELF, IDLE, 0 }, .usage = usage,
	};
	__autofree char *idle = NULL;
	int option;

	while ((option = next_option(&reader, argc, argv)) != -1) {
		switch (option) {
		case ELF:
			add_elf(where, optarg);
			break;
		case CORE:
			where->core = number_option("--core", optarg);
			break;
		case IDLE:
			name_append(&idle, optarg);
			break;
		case STACKS:
			where->stacks = stacks_option(optarg);
			/* There is only one halt, so it may as well give the whole chain. */
			where->stacks.load_size = where->stacks.size;
			break;
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is no option; name an ELF file with --elf", argv[optind]);
	if (where->stacks.size && !where->images.count)
		errx(EXIT_USAGE, "--stacks needs the firmware's ELF file; name it with --elf");
	if (where->stacks.size)
		check_stack_images(&where->images);
	where->options.idle_functions = idle_option(&where->images, idle);
}

/* One core's failure must leave the others their answers. */
static void note_failure(struct look *look, __s64 ret)
{
	if (ret < 0)
		look->failure = text_of("%s", error_message());
}

static void check_reader(struct look *looks, size_t index, const struct cpu_pmu *pmu)
{
	struct look *look = &looks[index], *same = looks;

	look->monitor.pmu = pmu;
	look->reader = pmu_reader(pmu->path);
	while (same->reader != look->reader)
		same++;
	if (same == look ? !ping_cpu(look->reader, PING_MS) : !!same->failure)
		look->failure = text_of("CPU %d, which reads it, does not answer", look->reader);
}

static void open_looks(struct where *where)
{
	unsigned int firmware_cores = 0;
	const struct cpu_pmu *pmus;

	where->count = cpu_pmus_find(&pmus);
	if (where->core != ANY_CORE || !where->count) {
		or_exit(cpu_pmu_choose(&pmus, where->core));
		where->count = 1;
		keep_off_core(pmus);
	}
	for (size_t i = 0; i < where->count; i++)
		firmware_cores += !pmus[i].runs_linux;
	where->options.trial_rounds = howmany(ALL_TRIAL_ROUNDS, firmware_cores ?: 1);
	if (firmware_cores < where->count)
		where->options.resolver = resolver_open_live(CLOCK_MONOTONIC);

	where->looks = checked(calloc(where->count, sizeof(*where->looks)));
	for (size_t i = 0; i < where->count; i++)
		check_reader(where->looks, i, &pmus[i]);
	for (struct look *look = where->looks; look < where->looks + where->count; look++)
		if (!look->failure)
			note_failure(look, monitor_open(&look->monitor, look->monitor.pmu,
							&where->options));
}

/* Return: the time by which to call it again. */
static __s64 poll_look(struct look *look)
{
	__s64 due_ns = look->failure ? LLONG_MAX : monitor_poll(&look->monitor);

	note_failure(look, due_ns);
	return due_ns;
}

static void stop_events(int number)
{
	(void)number;
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
}

static void watch(struct look *looks, size_t count)
{
	__s64 end_ns;

	for (struct look *look = looks; look < looks + count; look++)
		if (!look->failure)
			monitor_start(&look->monitor);
	/* We may well be reading the kernel's symbols when the time is up. */
	signal(SIGALRM, stop_events);
	ualarm(LOOK_NS / NS_PER_US, 0);
	end_ns = monotonic_ns() + LOOK_NS;
	while (monotonic_ns() < end_ns) {
		__s64 next_ns = end_ns, due_ns, pause;

		for (struct look *look = looks; look < looks + count; look++) {
			due_ns = poll_look(look);
			next_ns = MIN(next_ns, due_ns);
		}
		pause = next_ns - monotonic_ns();
		usleep(MAX(pause, 0) / NS_PER_US);
	}
	for (struct look *look = looks; look < looks + count; look++)
		if (!look->failure)
			note_failure(look, monitor_report(&look->monitor, &look->report));
}

/* Return: false if the core is out of reach. */
static bool print_look(struct look *look)
{
	const struct cpu_pmu *pmu = look->monitor.pmu;
	enum cpu_activity activity = look->report.activity;
	struct cpu_obstacle obstacle;

	if (!look->failure && activity > CPU_ASLEEP && activity != CPU_OUT_OF_REACH) {
		printf("Core %d: %s\n", pmu->core, cpu_activity_name(activity));
		return true;
	}
	if (!look->failure && activity <= CPU_ASLEEP && look->report.samples) {
		print_whereabouts(pmu->core, &look->report, &look->monitor.atlas);
		return true;
	}

	obstacle = cpu_find_obstacle(pmu);
	if (obstacle.cause)
		printf("Core %d: out of reach: %s\n  %s\n", pmu->core, obstacle.cause,
		       obstacle.remedy);
	else if (look->failure)
		printf("Core %d: out of reach: %s\n", pmu->core, look->failure);
	else
		printf("Core %d: %s, and gives no address\n", pmu->core,
		       cpu_activity_name(activity));
	return !obstacle.cause && !look->failure;
}

/* A core that Linux runs is passed over, unless the user chose it and so is owed the refusal. */
static bool wants_backtrace(const struct where *where, const struct look *look)
{
	return where->stacks.size && !look->failure && look->report.activity <= CPU_ASLEEP &&
	       (!look->monitor.pmu->runs_linux || where->core != ANY_CORE);
}

int where_main(int argc, char **argv)
{
	struct where where = {
		.options = { .images = &where.images, .period_ns = PERIOD_NS, .poll_ns = POLL_NS },
		.core = ANY_CORE,
	};
	bool has_answer = false, was_refused = false;

	keep_off_core(NULL);
	parse_options(&where, argc, argv);
	open_looks(&where);
	watch(where.looks, where.count);
	for (size_t i = 0; i < where.count; i++) {
		struct look *look = &where.looks[i];

		has_answer |= print_look(look);
		if (wants_backtrace(&where, look))
			was_refused |= !print_backtrace(&look->monitor.atlas, &where.stacks);
		report_free(&look->report);
		monitor_close(&look->monitor);
	}
	return !has_answer || was_refused;
}
