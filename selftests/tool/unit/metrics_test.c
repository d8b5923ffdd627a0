// SPDX-License-Identifier: GPL-2.0
/* The arithmetic of extpmu stat, for a core and for an MVP, and of region's histogram. */

#include <linux/const.h>

#include "analysis/histogram.h"
#include "analysis/metrics.h"
#include "analysis/mvp-estimate.h"
#include "check.h"
#include "util/alloc.h"

#define SECOND		1e9
#define ROUNDING	0.000001
#define NOT_ON_A53	(_BITUL(STALL_FRONTEND) | _BITUL(STALL_BACKEND))
#define A53_EVENTS	STALL_FRONTEND

static struct count of[CORE_EVENTS];
static struct core_counts counts;
static struct metric metrics[METRICS];

/* A second of a 1 GHz core that is half busy, with an IPC of 0.5 and each stall at 1%. */
static void set_up(enum wfi_cycles wfi)
{
	counts = (struct core_counts) { .of = of, .lacking = NOT_ON_A53, .runs = 1, .wfi = wfi };
	for (int i = 0; i < CORE_EVENTS; i++)
		of[i] = (struct count) { 5e6, SECOND, i < FIRST_SHARED ? SECOND : SECOND / 6 };
	of[LOST_NS].value = 0;
	of[BUSY_NS].value = SECOND / 2;
	of[CYCLES].value = wfi == WFI_CYCLES_RUN ? 1e9 : 5e8;
	of[INSTRUCTIONS].value = 2.5e8;
	of[IRQS].value = 1000;
	of[FIQS].value = 24;
	of[L1D_ACCESSES].value = 2e7;
}

static double value_of(int metric)
{
	compute_metrics(&counts, metrics);
	CHECK(!metrics[metric].reason);
	return metrics[metric].value;
}

static const char *reason_of(int metric)
{
	compute_metrics(&counts, metrics);
	CHECK(isnan(metrics[metric].value));
	return metrics[metric].reason;
}

static void uncount(enum core_event event, int error)
{
	of[event] = (struct count) { NAN, SECOND, 0, error };
}

TEST(the_figures_are_the_same_whether_or_not_cycles_run_in_wfi)
{
	for (enum wfi_cycles wfi = WFI_CYCLES_STOP; wfi <= WFI_CYCLES_RUN; wfi++) {
		set_up(wfi);
		CHECK_EQ(value_of(METRIC_IPC), 0.5);
		CHECK_EQ(value_of(METRIC_BUSY), 50);
		CHECK_EQ(value_of(METRIC_INTERRUPTS), 1024);
		CHECK_EQ(value_of(METRIC_L1D), 25);
		CHECK_NEAR(value_of(METRIC_STALLED), 9, ROUNDING);
	}
}

TEST(time_in_which_the_core_was_off_adds_no_idle_cycles)
{
	set_up(WFI_CYCLES_RUN);
	counts.down_ns = SECOND / 4;
	of[CYCLES].value = 7.5e8;
	CHECK_NEAR(value_of(METRIC_IPC), 0.5, ROUNDING);
}

TEST(busy_cycles_are_never_guessed)
{
	set_up(WFI_CYCLES_UNKNOWN);
	CHECK_HAS(reason_of(METRIC_IPC), "whether cycles run in WFI");
	CHECK_HAS(reason_of(METRIC_STALLED), "whether cycles run in WFI");
	of[BUSY_NS].value = 0.98 * SECOND;
	CHECK_EQ(value_of(METRIC_IPC), 0.5);

	set_up(WFI_CYCLES_RUN);
	of[BUSY_NS].value = 0.05 * SECOND;
	CHECK_HAS(reason_of(METRIC_IPC), "too little work");
	counts.runs = 2;
	CHECK_NEAR(value_of(METRIC_IPC), 5, ROUNDING);
}

/* Leaving an input out must change each figure to no value, or not at all. */
TEST(an_uncounted_input_never_becomes_a_number)
{
	struct metric whole[METRICS];

	for (int i = cases(2000); i--;) {
		enum core_event event = BUSY_NS + any_below(A53_EVENTS - BUSY_NS);
		bool any_missing = false;

		set_up(any_below(2) ? WFI_CYCLES_RUN : WFI_CYCLES_STOP);
		compute_metrics(&counts, whole);
		do {
			uncount(event, any_below(2) ? EBUSY : 0);
			event = BUSY_NS + any_below(A53_EVENTS - BUSY_NS);
		} while (any_below(2));

		compute_metrics(&counts, metrics);
		for (int j = 0; j < METRICS; j++) {
			CHECK(metrics[j].reason ? isnan(metrics[j].value) :
						  metrics[j].value == whole[j].value);
			any_missing |= metrics[j].reason && !metrics[j].is_omitted;
		}
		CHECK(any_missing);
	}
}

TEST(each_missing_figure_has_its_own_reason)
{
	set_up(WFI_CYCLES_STOP);
	uncount(L1D_MISSES, 0);
	CHECK_HAS(reason_of(METRIC_L1D), "too few");
	of[L2_ACCESSES].value = 0;
	CHECK_HAS(reason_of(METRIC_L2), "divide by is 0");
	of[BUSY_NS].running_ns = 20e6;
	CHECK_HAS(reason_of(METRIC_BUSY), "25 ms");
	of[INSTRUCTIONS].value = 0;
	CHECK_HAS(reason_of(METRIC_L1D), "no work");

	/* As under Xen, if the core sleeps at first. */
	of[INSTRUCTIONS].running_ns = SECOND / 2;
	of[IRQS].running_ns = SECOND / 2;
	CHECK_HAS(reason_of(METRIC_IPC), "stood still");
	CHECK_HAS(reason_of(METRIC_INTERRUPTS), "stood still");
	CHECK_HAS(reason_of(METRIC_L1D), "Xen");
	uncount(INSTRUCTIONS, EBUSY);
	CHECK_HAS(reason_of(METRIC_IPC), "Xen");
}

TEST(a_stall_is_counted_once_and_only_where_the_core_has_its_event)
{
	set_up(WFI_CYCLES_STOP);
	counts.lacking = 1 << STALL_OTHER_FETCH | 1 << STALL_OTHER_INTERLOCK;
	of[STALL_BACKEND].value = 1e8;
	CHECK_NEAR(value_of(METRIC_STALLED), 21, ROUNDING);

	/* A sum of some causes must not pass for the whole. */
	counts.lacking |= NOT_ON_A53;
	uncount(STALL_ICACHE, EBUSY);
	reason_of(METRIC_STALLED);
	CHECK(metrics[METRIC_STALLED].is_omitted && !metrics[METRIC_IPC].is_omitted);
}

TEST(a_count_is_scaled_up_but_never_down)
{
	const struct group_reading from = { 1, 1000, 500, { 70 } };
	struct group_reading to = { 1, 2000, 750, { 100 } };

	CHECK_EQ(count_between(&from, &to, 0, 1).value, 120);
	CHECK_EQ(count_between(&from, &to, 0, 4).value, 30);
	to.running_ns = 2500;
	CHECK_EQ(count_between(&from, &to, 0, 1).value, 30);
	to.running_ns = 500;
	CHECK(isnan(count_between(&from, &to, 0, 1).value));
}

TEST(an_mvps_count_that_was_held_back_has_its_whole_time)
{
	struct count mvp[MVP_EVENTS];
	struct mvp_figures figures;

	for (int i = 0; i < MVP_EVENTS; i++)
		mvp[i] = (struct count) { 1e6, SECOND / 5, SECOND / 5 };
	mvp_take_estimates(&figures, mvp);
	CHECK_NEAR(mvp_utilisation(&figures, 1e7), 50, ROUNDING);
	CHECK(!mvp_reason_for_gaps(&figures));

	mvp[3].value = NAN;
	mvp_take_estimates(&figures, mvp);
	CHECK_HAS(mvp_reason_for_gaps(&figures), "too few turns");

	mvp[MVP_RUN].running_ns = SECOND;
	mvp_take_estimates(&figures, mvp);
	CHECK_NEAR(mvp_utilisation(&figures, 1e7), 10, ROUNDING);
	CHECK(figures.held_back && isnan(figures.cycles[1]));
}

TEST(exact_mvp_counts_need_the_same_work_in_every_run)
{
	const struct count first[] = { { 100 }, { 60 } }, second[] = { { 120 }, { 0 } };
	struct mvp_figures figures;

	CHECK(!mvp_take_pair(&figures, "mvp_0", first, MVP_RUN, 1));
	CHECK_FAILS(mvp_take_pair(&figures, "mvp_0", second, 2, 3), "the same work");
}

static struct extpmu_region_summary summary;

/* Fills @values and the summary at random. Afterwards the values are in order. */
static void make_passes(__u64 *values, size_t count)
{
	memset(&summary, 0, sizeof(summary));
	for (size_t i = 0, shift = any_below(64), spread = 1 + any_below(12); i < count; i++) {
		values[i] = any_word() >> shift >> any_below(spread);
		summary.buckets[extpmu_region_bucket(values[i])]++;
	}
	qsort(values, count, sizeof(*values), compare_u64);
	summary.passes = count;
	summary.min = values[0];
	summary.max = values[count - 1];
}

TEST(a_percentile_is_within_a_256th_of_the_pass_of_that_rank)
{
	static const unsigned int percents[] = { 50, 90, 99 };
	__u64 values[300];

	for (int i = cases(300); i--;) {
		size_t count = 1 + any_below(ARRAY_SIZE(values));

		make_passes(values, count);
		for (size_t j = 0; j < ARRAY_SIZE(percents); j++) {
			__u64 found = histogram_percentile(&summary, percents[j]);
			const __u64 *true_one = values;

			while ((size_t)(true_one - values + 1) * 100 < percents[j] * count)
				true_one++;
			CHECK((found > *true_one ? found - *true_one : *true_one - found) <=
			      *true_one / 256);
		}
	}
}

TEST(a_histograms_rows_hold_each_count_once)
{
	struct histogram_row rows[HISTOGRAM_ROWS];
	__u64 values[50];

	for (int i = cases(500); i--;) {
		size_t count;

		make_passes(values, ARRAY_SIZE(values));
		count = histogram_rows(&summary, rows);
		CHECK(rows->from == summary.min && rows[count - 1].to == summary.max);
		for (const struct histogram_row *row = rows; row < rows + count; row++) {
			__u64 inside = 0;

			for (size_t j = 0; j < ARRAY_SIZE(values); j++)
				inside += row->from <= values[j] && values[j] <= row->to;
			CHECK(inside == row->passes);
			CHECK(row == rows || row->from == row[-1].to + 1);
		}
	}
}
