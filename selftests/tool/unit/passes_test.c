// SPDX-License-Identifier: GPL-2.0
/* extpmu passes: its arithmetic, and what it prints. */

#include <sys/param.h>

#include <extpmu/a53.h>

#include "analysis/passes.h"
#include "check.h"
#include "firmware/keep.h"
#include "make.h"
#include "pmu/cpu.h"
#include "profile/annotate.h"
#include "report.h"

#define PERIOD_NS 10000

static const struct function functions[] = {
	{ LINK_ADDRESS, LINK_ADDRESS + 16, "idle" },
	{ LINK_ADDRESS + 16, LINK_ADDRESS + 32, "work" },
	{ LINK_ADDRESS + 32, LINK_ADDRESS + 48, "\033[2Jslow" },
	{}
};

static __u64 address_of(char letter)
{
	if (letter == 'z')
		return cpu_asleep_ip();
	return functions[letter == 'w' ? 1 : letter == 's' ? 2 : 0].start;
}

/*
 * Each character of @timeline is 10 us, with a sample of idle (.), of a sleeping core (z),
 * of work or of slow, or with none (a space). The samples are stored backwards.
 */
static const char *report_on(const char *timeline, int status)
{
	const struct sample_event event = {
		.attr = {
			.type = PERF_TYPE_MAX, .config = EXTPMU_A53_PC,
			.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		},
	};
	struct sample sample = { .event = &event, .pid = cpu_firmware_pid(3) };
	struct imageset images = {};
	struct data_file file;
	char *records;
	size_t size;
	FILE *to = open_memstream(&records, &size);

	for (size_t i = strlen(timeline); i--;) {
		sample.time = i * PERIOD_NS;
		sample.ip = address_of(timeline[i]);
		if (timeline[i] != ' ')
			put_sample(to, &sample);
	}
	fclose(to);
	make_recording("perf.data", &event, 1, records, size);
	free(records);

	make_elf("firmware.elf", functions);
	CHECK(!imageset_add(&images, "firmware.elf", 0) && !imageset_keep(&images, "."));
	CHECK(!file_open_to_edit(&file, "perf.data"));
	CHECK(!annotate_recording(&file, &images, 0, sample.pid, &(struct threads) {}));
	file_close(&file);
	imageset_close(&images);
	return report_passes(status);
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

#define PASSES 50

/* Sampled as the driver does, with stalls. Return: the true maximum. */
static __u64 simulate(struct moment **moments, size_t *count)
{
	__u64 now = 0, edge = 0, longest = 0;

	for (int phase = 0; phase <= 2 * PASSES; phase++) {
		bool idle = phase % 2 == 0, outermost = phase % (2 * PASSES) == 0;
		/* Idle time that is shorter than a gap could go unseen. */
		__u64 length = 4 * PERIOD_NS + any_below((any_below(20) ? 10 : 200) * PERIOD_NS);

		edge += length + (outermost ? 100 * PERIOD_NS : 0);
		longest = idle ? longest : MAX(longest, length);
		for (; now < edge; now += PERIOD_NS / 2 + any_below(PERIOD_NS)) {
			*moments = grow_array(*moments, *count, sizeof(**moments));
			(*moments)[(*count)++] = (struct moment) { now, idle };
			if (!any_below(100))
				now += any_below(50 * PERIOD_NS);
		}
	}
	return longest;
}

TEST(the_bounds_hold_the_true_maximum_wherever_samples_are_missing)
{
	for (int i = cases(500); i--;) {
		__autofree struct moment *moments = NULL;
		struct passes passes;
		size_t count = 0;
		__u64 longest = simulate(&moments, &count), slack;

		CHECK(passes_find(&passes, moments, count));
		/* Each end is known to within half of the longest interval that is no gap. */
		slack = GAP_PERIODS * passes.period_ns;
		CHECK(passes.least_maximum_ns <= longest + slack);
		CHECK(MAX(passes.worst.ns, passes.rival.ns) + slack >= longest);
	}
}
