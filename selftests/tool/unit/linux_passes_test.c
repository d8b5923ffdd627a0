// SPDX-License-Identifier: GPL-2.0
/* extpmu passes and timeline on a core that Linux runs. The one program is this very test. */

#include <limits.h>
#include <stdint.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "check.h"
#include "cmd/passes.h"
#include "cmd/timeline.h"
#include "data/writer.h"
#include "report.h"
#include "system/narrator.h"
#include "system/processes.h"
#include "system/resolver.h"
#include "util/clock.h"

#define PID		700
#define LOOP_TID	701
#define TWIN_TID	702
#define KERNEL_TEXT	0xffff800008010000

static const struct written_event event = {
	.event.name = "pc", .id = 1, .pmu = "core",
	.event.attr = {
		.type = PERF_TYPE_MAX, .config = EXTPMU_A53_PC, .sample_id_all = true,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	},
};

static struct mapping own;
static char own_path[PATH_MAX];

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

	own = *processes_find(resolver_processes(live), &here).mapping;
	snprintf(own_path, sizeof(own_path), "%s", own.path);
	own.path = own_path;
	setenv("PERF_BUILDID_DIR", "cache", true);
	write_text("cache/.build-id/ab/cd/kallsyms", "ffff800008010000 T _stext\n"
		   "ffff800008010100 t schedule\nffff800008010200 T cpu_do_idle\n");
	own.pid = PID;
	CHECK(!make_mapping(&maker, &kernel) && !make_mapping(&maker, &own));
	CHECK(!make_comm(&maker, PID, PID, "main"));
	CHECK(!make_comm(&maker, PID, LOOP_TID, "control-loop-nu"));
	CHECK(!make_comm(&maker, PID, TWIN_TID, "control-loop-nu"));
	resolver_close(live);
}

static void add_letter(struct writer *writer, struct sample *sample, const char *letter)
{
	const struct maker maker = { &event.event.attr, sample->time, writer_add, writer };
	__u64 record[8];

	if (*letter == 'u' && letter[-1] != 'u')
		CHECK(!make_label(&maker, PID, 0, INT64_MAX, UNKNOWN_PROGRAM));
	if (*letter == 'l')
		CHECK(!make_mapping(&maker, &own));
	if (*letter == 'e')
		CHECK(!make_exit(&maker, PID, LOOP_TID));

	sample->pid = strchr(".e", *letter) ? 0 : PID;
	sample->tid = strchr("lku", *letter) ? LOOP_TID : *letter == 't' ? TWIN_TID : sample->pid;
	sample->kernel = strchr(".ek", *letter);
	if (sample->kernel)
		sample->ip = KERNEL_TEXT + (sample->pid ? 0x100 : 0x200);
	if (*letter == 'x')
		CHECK(sample_encode_loss(sample, 1, record, sizeof(record)) > 0);
	else
		CHECK(sample_encode(sample, record, sizeof(record)) > 0);
	CHECK(!writer_add((void *)record, writer));
}

/*
 * Samples of the idle task (.), of the loop in its code (l) or the kernel's (k), of main (m), and
 * of a thread with the loop's name (t). The loop's code may lack its name (u). A sample may be
 * lost (x), or be an idle one at which the loop's thread ends (e).
 */
static void record_linux(const char *sketch)
{
	struct sample sample = { .event = &event.event };
	struct writer writer;

	CHECK(!writer_open(&writer, "perf.data", &event, 1, 0));
	add_programs(&writer, (uintptr_t)record_linux);
	for (const char *letter = sketch; *letter; letter++) {
		sample.time += SKETCH_PERIOD_NS;
		sample.ip = (uintptr_t)record_linux;
		add_letter(&writer, &sample, letter);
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

#define LOOP		"--task control-loop-nu "
#define FIVE_ON_TIME	"lll.......lll.......lll.......lll.......lll......."

TEST(samples_that_are_lost_at_the_end_could_hide_an_overrun)
{
	record_linux("..lll..lll..llxxxxxxxxxx");
	CHECK_HAS(passes(LOOP "--max 100us", 3), "a gap could hide a pass of up to 120.0 us");
	passes(LOOP "--max 120us", 0);
	record_linux("..lll..lll..xxxxxxxxxx");
	CHECK_HAS(passes(LOOP "--max 90us", 3), "could hide in gaps elsewhere");
	report_of(timeline_main, "-o out.json", 0);
	CHECK_HAS(output_of("\"$RECORDINGS/../../read-timeline\" out.json"), "[gaps]: 125 95 gap");
}

TEST(a_sample_with_no_name_may_be_in_a_function_that_had_its_address)
{
	record_linux("..lll..lll..uuuuuuuuu..lll..");
	CHECK_HAS(passes("--in record_linux --max 60us", 3), "count as missing: 9 of them");
	passes("--in record_linux --max 100us", 0);
	record_linux("..kkk..lll..uuuuuuuuu..kkk..");
	passes("--in schedule --max 60us", 0);
}

TEST(two_threads_of_one_name_make_no_pass_together)
{
	record_linux("..lll..llltttt..lll..");
	CHECK_HAS(passes(LOOP "--max 50us", 0), "passes                4\n");
	CHECK_HAS(passes(LOOP "--json", 0), "give an ID: 701, 702");
}

TEST(a_thread_of_the_same_name_cannot_stand_in_for_a_late_start)
{
	record_linux(".." FIVE_ON_TIME "tttttlll.." FIVE_ON_TIME);
	CHECK_HAS(passes(LOOP "--period 100us --max-late 30us", 1), "control-loop-nu (702)\n");
	CHECK_HAS(passes(LOOP "--period 100us", 0), "only 701 keeps to the period");
	record_linux(".." FIVE_ON_TIME "ttt.......ttt.......ttt.......ttt.......");
	CHECK_HAS(passes(LOOP "--period 100us --max-late 30us", 3), "give an ID: 701, 702");
}

TEST(a_main_thread_that_keeps_the_period_for_a_moment_is_no_loop)
{
	record_linux("..ttt.......ttt.......ttt.......ttt......." FIVE_ON_TIME FIVE_ON_TIME);
	CHECK_HAS(passes(LOOP "--period 100us --max-late 30us", 0), "only 701 keeps to the period");
}

TEST(a_loop_that_stops_is_not_on_time_unless_its_thread_ends)
{
	record_linux(".." FIVE_ON_TIME "mmmmmmmmmmmmmmmmmmmm");
	CHECK_HAS(passes(LOOP "--period 100us --max-late 30us", 3), "the recording ends");
	record_linux(".." FIVE_ON_TIME "....................");
	passes(LOOP "--period 100us --max-late 30us", 3);
	record_linux(".." FIVE_ON_TIME "...................e");
	passes(LOOP "--period 100us --max-late 30us", 0);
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
