// SPDX-License-Identifier: GPL-2.0
/* extpmu passes: its arithmetic, and what it prints. */

#include <sys/param.h>

#include "analysis/verdict.h"
#include "check.h"
#include "cmd/passes.h"
#include "report.h"

#define PERIOD_NS 10000

static const char *report_on(const char *sketch, int status)
{
	record_sketch(sketch);
	return report_passes(status);
}

static const char *passes(const char *line, int status)
{
	return report_of(passes_main, line, status);
}

TEST(the_worst_stretch_is_compared_with_the_median)
{
	CHECK_HAS(report_on("w..www..wwww.zwwwwsssss..w", 0),
		  "stretches             3\n"
		  "minimum            30.0 us\n"
		  "median             40.0 us\n"
		  "maximum            90.0 us, from time 0.000140\n"
		  "resolution         10.0 us\n\n"
		  "    worst (us)   typical (us)    excess (us)  function\n"
		  "          50.0            0.0          +50.0  \\x1b[2Jslow\n"
		  "          40.0           40.0           +0.0  work\n\n");
}

TEST(a_stretch_with_a_gap_has_two_bounds)
{
	const char *report = report_on("..www..wwwww    wwwwww..www..", 0);

	CHECK_HAS(report, "stretches             3 of which 1 with gaps\n");
	CHECK_HAS(report, "maximum           150.0 us at most, from time 0.000070\n"
			  "  at least         60.0 us: idle time could hide in 1 gap, 40.0 us in all\n");
	CHECK_HAS(report, "          40.0            0.0          +40.0  [gaps]\n");
	CHECK(!strstr(report, "most stretches"));
}

TEST(gaps_are_never_taken_for_idle_time)
{
	const char *report = report_on(".wwww   wwww   wwww   wwww.", 0);

	CHECK_HAS(report, "maximum           250.0 us at most");
	CHECK_HAS(report, "most stretches have gaps");
}

TEST(a_long_gap_in_idle_time_could_hide_a_longer_stretch)
{
	CHECK_HAS(report_on("..www..          ..wwww..", 0),
		  "maximum            40.0 us, from time 0.000190\n"
		  "  up to           100.0 us could hide in gaps elsewhere, from time 0.000060\n");
}

TEST(an_open_stretch_is_at_least_so_long)
{
	const char *report = report_on("..www..wwwwwwww", 0);

	CHECK_HAS(report, "stretches             1\n");
	CHECK_HAS(report, "75.0 us at least, from time 0.000070\n  the recording ends in it\n");
	CHECK_HAS(report_on("wwwwwwww..www..", 0), "the recording begins in it");
	CHECK_HAS(report_on("..www..wwww    wwww", 0), "at least, unless a gap hides idle time");

	report = report_on("..wwwwwwww", 0);
	CHECK_HAS(report, "stretches             0\nmaximum            75.0 us at least");
	CHECK_HAS(report, "none is typical");
}

TEST(a_poor_recording_is_named_as_such)
{
	CHECK_HAS(report_on("..w..ww..w..", 0), "hardly any samples");
	CHECK_HAS(report_on("wwwww", 1), "for at least 40.0 us, the core was never seen in idle");
	CHECK_HAS(report_on("..zz.", 1), "the core was seen only in idle");
	CHECK_HAS(report_on("w", 1), "no whole stretch");
}

TEST(the_spread_and_the_period_follow_the_comparison)
{
	CHECK_HAS(report_on("..www...wwww..wwwss.....www..", 0),
		  "             5              3             +2  samples\n"
		  "          2000              0          +2000  event 6:0x8\n\n"
		  "(us)            minimum       median          99%      maximum   resolution\n"
		  "length             30.0         30.0         50.0         50.0         10.0\n"
		  "period             60.0         60.0        100.0        100.0         10.0\n"
		  "jitter             40.0 us peak to peak, standard deviation 18.9 us, resolution 20.0 us\n\n"
		  "     from (us)     below (us)         passes\n"
		  "          30.0           40.0              2  ##############################\n"
		  "          40.0           50.0              1  ###############\n"
		  "          50.0           60.0              1  ###############\n");
}

TEST(a_gap_that_could_hide_a_pass_makes_no_period)
{
	const char *report = report_on("..www...www..      ..www...www..", 0);

	CHECK_HAS(report, "period             60.0         60.0         60.0         60.0");
	CHECK_HAS(report, "gaps leave 0 of the lengths and 1 of the periods");
	CHECK_HAS(report, "the longest period could thus be up to 140.0 us");
}

TEST(a_long_period_counts_even_if_it_begins_in_a_gap)
{
	CHECK_HAS(report_on("..wwwwwww.......wwwwwww......   wwwww................wwwwwww..", 0),
		  "period            140.0        140.0        200.0        200.0");
}

TEST(two_passes_that_one_gap_joins_do_not_outrank_a_long_one)
{
	CHECK_HAS(report_on("..wwww...wwwwww...wwww   wwww...wwww..", 0),
		  "maximum            60.0 us, from time 0.000090\n"
		  "  up to           110.0 us could hide in gaps elsewhere");
}

TEST(a_callee_counts_only_if_it_is_listed)
{
	record_sketch("..wwwsswwcw..");
	CHECK_HAS(passes("--in work", 0), "passes                2\nminimum            30.0 us\n");
	CHECK_HAS(passes("--in work,*slow", 0), "passes                1\nminimum            90.0");
	CHECK_HAS(passes("--in w?r[a-k] --in *slow", 0), "minimum            90.0");
	CHECK_HAS(passes("--in x*", 1), "no function fits the pattern 'x*'");
	CHECK_HAS(passes("--in work --task own", 2), "only one of");
}

TEST(with_stacks_a_callee_counts_and_a_cut_one_is_a_gap)
{
	record_stacks(". s w ws cws w . s . w ?s ?ws ?s ?s ?s w z");
	CHECK_HAS(passes("--in work", 0),
		  "passes                2 of which 1 with gaps\n"
		  "minimum            40.0 us\n"
		  "median             40.0 us\n"
		  "maximum            40.0 us, from time 0.000020\n"
		  "  up to            70.0 us could hide in gaps elsewhere");
	CHECK_HAS(passes("--in work", 0), "20.0           20.0           +0.0  \\x1b[2Jslow\n");
	CHECK_HAS(passes("--in work --max 60us", 3), "count as missing: 4 of them");
}

TEST(a_task_goes_by_its_name_or_its_id)
{
	record_sketch("..WWSS.www.WWW..");
	CHECK_HAS(passes("--task other", 0), "passes                2\nminimum            30.0");
	CHECK_HAS(passes("--task 40000101", 0), "maximum            40.0 us, from time 0.000020");
	CHECK_HAS(passes("--task othe", 1), "these tasks have samples:\n    40000100  own\n");
	CHECK_HAS(passes("--json", 2), "shows no idle task");
}

TEST(a_sample_of_a_switch_is_of_neither_task)
{
	record_sketch("..-WWW-..");
	CHECK_HAS(passes("--task other --max 50us", 3), "median             40.0 us");
}

TEST(the_gate_passes_or_fails_only_on_proof)
{
	record_sketch("...wwww...wwwwwww...wwww...");
	CHECK_HAS(passes("--in work --max 80us", 0), "--max 80 us: kept");
	CHECK_HAS(passes("--in work --max 79us", 3), "too coarse: the longest pass took from 60.0");
	CHECK_HAS(passes("--in work --max 60us", 3), "cannot tell");
	CHECK_HAS(passes("--in work --max 59us", 1), "at time 0.000100 took at least 60.0 us");
	CHECK_HAS(passes("--in *slow --max 1s", 3), "no whole pass");
	CHECK_HAS(passes("--in wrok --max 1s", 3), "no function 'wrok'");
	CHECK_HAS(passes("--in work --max 1s -i missing", 3), "cannot read");
	CHECK_HAS(passes("--in work --max 80", 2), "with its unit");
}

TEST(the_gate_minds_gaps_and_the_ends_of_the_recording)
{
	record_sketch("ww...wwww..         ..wwww...ww");
	CHECK_HAS(passes("--in work --max 90us", 3), "a gap could hide a pass of up to 100.0 us");
	passes("--in work --max 100us", 0);
	passes("--in work --max 29us", 1);
	record_sketch("..www...www    www...");
	CHECK_HAS(passes("--in work --max 50us", 3), "a gap could hide");
	record_sketch("...wwwwwwww");
	passes("--in work --max 50us", 1);
	passes("--in work --max 1ms", 3);
}

static const char *json_values(const char *line, int status, const char *expression)
{
	passes(line, status);
	setenv("EXPRESSION", expression, true);
	write_text("read.py", "import json, os, sys\n"
			      "print(*eval(os.environ['EXPRESSION'], json.load(sys.stdin)))\n");
	return output_of("grep -v '^[a-z]*: ' report | python3 read.py");
}

TEST(another_parser_reads_the_json)
{
	record_sketch("..www...wwww..wwwss.....www..");
	CHECK_HAS(json_values("--idle idle --json --max 30us", 1,
			      "(count, min_us, median_us, p99_us, max_us, resolution_us,\n"
			      "jitter_us, functions[0]['name'], events[0]['worst'],\n"
			      "max_gate['status'])"),
		  "4 30.0 30.0 50.0 50.0 10.0 40.0 \\x1b[2Jslow 2000 1\n");
	record_sketch("....");
	CHECK_HAS(json_values("--in work --json --period 1ms", 1, "count, max_us, late_max_us"),
		  "0 None None\n");
}

#define PASSES 50

static __u64 any_interval(void)
{
	return PERIOD_NS / 2 + any_below(PERIOD_NS);
}

/* Sampled as the driver does, with stalls. Return: the true maximum. */
static __u64 simulate(struct passes *passes)
{
	__u64 now = 0, edge = 0, longest = 0;

	passes_start(passes, PERIOD_NS);
	for (int phase = 0; phase <= 2 * PASSES; phase++) {
		bool idle = phase % 2 == 0, outermost = phase % (2 * PASSES) == 0;
		/* Idle time that is shorter than a gap could go unseen. */
		__u64 length = 4 * PERIOD_NS + any_below((any_below(20) ? 10 : 200) * PERIOD_NS);

		edge += length + (outermost ? 100 * PERIOD_NS : 0);
		longest = idle ? longest : MAX(longest, length);
		for (; now < edge; now += any_interval()) {
			passes_add(passes, (struct moment) { now, !idle });
			if (!any_below(100))
				now += any_below(50 * PERIOD_NS);
		}
	}
	CHECK(passes_finish(passes));
	return longest;
}

static enum outcome outcome_at(const struct passes *passes, __u64 limit_ns)
{
	struct verdict verdict = verdict_on_length(passes, limit_ns);

	free(verdict.reason);
	return verdict.outcome;
}

TEST(the_bounds_hold_the_true_maximum_wherever_samples_are_missing)
{
	for (int i = cases(500); i--;) {
		struct passes passes;
		/* Each end is known to within half of the longest interval that is no gap. */
		__u64 longest = simulate(&passes), slack = GAP_PERIODS * PERIOD_NS;

		CHECK(passes.least_maximum_ns <= longest + slack);
		CHECK(MAX(passes.worst.ns, passes.rival.ns) + slack >= longest);
		CHECK(outcome_at(&passes, longest) != OVER_LIMIT);
		CHECK(outcome_at(&passes, longest - 1) != WITHIN_LIMIT);
		passes_free(&passes);
	}
}

/* Every pass takes @length of each @period, and both may be shorter than a sample's. */
TEST(coarse_samples_never_fail_a_loop_that_keeps_its_limit)
{
	for (int i = cases(300); i--;) {
		__u64 period = PERIOD_NS / 4 + any_below(6 * PERIOD_NS);
		__u64 length = period * (5 + any_below(90)) / 100;
		struct passes passes;

		passes_start(&passes, PERIOD_NS);
		for (__u64 now = 0; now < 1000 * PERIOD_NS; now += any_interval())
			passes_add(&passes, (struct moment) { now, now % period < length });
		passes_finish(&passes);
		CHECK(outcome_at(&passes, length) != OVER_LIMIT);
		passes_free(&passes);
	}
}
