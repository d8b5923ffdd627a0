// SPDX-License-Identifier: GPL-2.0
/* extpmu passes and timeline on a core that Linux runs. The one program is this very test. */

#include <stdint.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "check.h"
#include "cmd/passes.h"
#include "cmd/timeline.h"
#include "data/writer.h"
#include "report.h"
#include "system/processes.h"
#include "system/resolver.h"
#include "util/clock.h"

#define PID		700
#define LOOP_TID	701
#define KERNEL_TEXT	0xffff800008010000

static const struct written_event event = {
	.event.name = "pc", .id = 1, .pmu = "core",
	.event.attr = {
		.type = PERF_TYPE_MAX, .config = EXTPMU_A53_PC, .sample_id_all = true,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	},
};

static void add_programs(struct writer *writer, __u64 own_code)
{
	const struct maker maker = { &event.event.attr, 0, writer_add, writer };
	const struct mapping kernel = {
		KERNEL_PID, KERNEL_TEXT, 0x1000, KERNEL_TEXT, "[kernel.kallsyms]_stext",
		{ 2, { 0xab, 0xcd } },
	};
	struct resolver *live = resolver_open_live(CLOCK_MONOTONIC);
	struct sample here = {
		.pid = getpid(), .tid = getpid(), .ip = own_code, .time = monotonic_ns(),
	};
	struct mapping own = *processes_find(resolver_processes(live), &here).mapping;

	setenv("PERF_BUILDID_DIR", "cache", true);
	write_text("cache/.build-id/ab/cd/kallsyms", "ffff800008010000 T _stext\n"
		   "ffff800008010100 t schedule\nffff800008010200 T cpu_do_idle\n");
	own.pid = PID;
	CHECK(!make_mapping(&maker, &kernel) && !make_mapping(&maker, &own));
	CHECK(!make_comm(&maker, PID, PID, "main"));
	CHECK(!make_comm(&maker, PID, LOOP_TID, "control-loop-nu"));
	resolver_close(live);
}

/* Samples of the idle task (.), of the loop in its code (l) or the kernel's (k), and of main. */
static void record_linux(const char *sketch)
{
	struct sample sample = { .event = &event.event };
	struct writer writer;
	__u64 record[8];

	CHECK(!writer_open(&writer, "perf.data", &event, 1, 0));
	add_programs(&writer, (uintptr_t)record_linux);
	for (const char *letter = sketch; *letter; letter++) {
		sample.time += SKETCH_PERIOD_NS;
		sample.pid = *letter == '.' ? 0 : PID;
		sample.tid = strchr("lk", *letter) ? LOOP_TID : sample.pid;
		sample.kernel = strchr(".k", *letter);
		sample.ip = !sample.kernel ? (uintptr_t)record_linux :
			    KERNEL_TEXT + (sample.pid ? 0x100 : 0x200);
		CHECK(sample_encode(&sample, record, sizeof(record)) > 0);
		CHECK(!writer_add((void *)record, &writer));
	}
	CHECK(!writer_finish(&writer, (char *[]) { NULL }));
	writer_close(&writer);
}

static const char *passes(const char *line, int status)
{
	return report_of(passes_main, line, status);
}

TEST(a_pass_is_a_thread_a_function_or_all_but_the_idle_task)
{
	record_linux("..klllkmmmm..");
	CHECK_HAS(passes("--max 1s", 0), "maximum            90.0 us");
	CHECK_HAS(passes("--task control-loop-number-1", 0), "maximum            50.0 us");
	CHECK_HAS(passes("--task 700", 0), "maximum            40.0 us");
	CHECK_HAS(passes("--in record_linux,never_ran", 0), "passes                2\n");
	CHECK_HAS(passes("--in sched*", 0), "10.0           10.0           +0.0  schedule\n");
	CHECK_HAS(passes("--in never_ran --max 1s", 3), "no sample is in a function 'never_ran'");
}

TEST(each_thread_is_a_track)
{
	record_linux("..klmm.");
	report_of(timeline_main, "-o out.json", 0);
	CHECK_HAS(output_of("\"$RECORDINGS/../../read-timeline\" out.json"),
		  "swapper: 10 15 cpu_do_idle\n"
		  "swapper: 65 5 cpu_do_idle\n"
		  "control-loop-nu: 25 10 schedule\n"
		  "control-loop-nu: 35 10 record_linux\n"
		  "main: 45 20 record_linux\n");
}
