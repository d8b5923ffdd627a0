// SPDX-License-Identifier: GPL-2.0
/*
 * What a pass costs, beside two bare uprobes and beside the same two as perf record
 * uses them. Under -icount, a nanosecond is an instruction.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <kselftest.h>

#include "define.h"

#define PASSES		2000
#define MANY_PASSES	100000
/* To two bare uprobes. These are at most 5% above the ratios in Documentation/region.rst. */
#define MAX_RATIO_OF_ONE	0.94
#define MAX_RATIO_OF_FIVE	1.15
#define MAX_RATIO_OF_RECORDING	1.27
/* A byte for each pass would be 97 kB. */
#define MAX_GROWTH_KB	32

static unsigned int passes_made;
/* Return: how many passes the measurement saw. Each set-up chooses one. */
static __u64 (*passes_seen)(void);
static int witness;
static struct ring samples;

static void make_passes(unsigned int passes)
{
	for (unsigned int i = 0; i < passes; i++)
		pass(0);
	passes_made += passes;
}

static __u64 count_of_witness(void)
{
	return event_count(witness);
}

/* A maximum does not say how many passes it covers, so see if it follows a longer one. */
static __u64 all_if_maximum_follows(void)
{
	__u64 empty = event_count(witness);

	pass(1);
	return empty && event_count(witness) > empty ? passes_made : 0;
}

static __u64 number_of_samples(void)
{
	__u64 number = 0;

	while (ring_next(&samples))
		number++;
	return number;
}

/* The least of a few rounds, which leaves out what else the guest does. */
static double cost_of_a_pass(void)
{
	__u64 least = ~0ULL;

	for (int round = 0; round < 5; round++) {
		__u64 start = now_ns(), ns;

		make_passes(PASSES);
		ns = now_ns() - start;
		least = ns < least ? ns : least;
	}
	return (double)least / PASSES;
}

static int must(int fd)
{
	if (fd < 0)
		errx(1, "cannot open an event: %s", strerror(-fd));
	return fd;
}

static int open_instructions(int leader)
{
	struct perf_event_attr attr = source_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	attr.inherit = 0;
	attr.exclude_kernel = 1;
	return must(open_on_self(attr, leader));
}

static int open_uprobe(void (*function)(void), bool with_group_read)
{
	struct perf_event_attr attr = source_attr(atoi(pmu_file("uprobe", "type")), 0);
	struct trigger place = in_code("exec", function);
	int fd;

	attr.inherit = 0;
	attr.uprobe_path = (__u64)strsep((char **)&place.path, "\n");
	attr.probe_offset = strtoull(place.address, NULL, 0);
	if (!with_group_read)
		return must(open_on_self(attr, -1));

	attr.sample_period = 1;
	attr.sample_type = SAMPLE_TYPE | PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	attr.disabled = 1;
	fd = must(open_on_self(attr, -1));
	open_instructions(fd);
	samples = ring_map(fd);
	event_enable(fd);
	return fd;
}

static void bare_uprobes(void)
{
	open_uprobe(begin, false);
	witness = open_uprobe(finish, false);
	passes_seen = count_of_witness;
}

static void recorded_uprobes(void)
{
	open_uprobe(begin, true);
	open_uprobe(finish, true);
	passes_seen = number_of_samples;
}

static int open_modes(int first, int last, __u64 sample_period)
{
	int id = region_define_usual(), fd = -1;

	open_instructions(-1);
	for (int mode = first; mode <= last; mode++) {
		struct perf_event_attr attr = region_attr(id, mode);

		attr.inherit = 0;
		attr.sample_period = sample_period;
		attr.sample_type = SAMPLE_TYPE;
		fd = must(open_on_self(attr, -1));
		if (mode == EXTPMU_REGION_PASSES)
			witness = fd;
	}
	return fd;
}

static void maximum(void)
{
	witness = open_modes(EXTPMU_REGION_MAX, EXTPMU_REGION_MAX, 0);
	passes_seen = all_if_maximum_follows;
}

static void five_statistics(void)
{
	open_modes(EXTPMU_REGION_TOTAL, EXTPMU_REGION_MAX, 0);
	passes_seen = count_of_witness;
}

static void summary(void)
{
	struct perf_event_attr attr = region_attr(region_define_usual(), EXTPMU_REGION_PASSES);

	open_instructions(-1);
	attr.inherit = 0;
	attr_add_terms(&attr, "region", "summary=1");
	witness = must(open_on_self(attr, -1));
	passes_seen = count_of_witness;
}

static void recorded_passes(void)
{
	samples = ring_map(open_modes(EXTPMU_REGION_TOTAL, EXTPMU_REGION_TOTAL, 1));
	passes_seen = number_of_samples;
}

static long slab_kb(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	long kb = -1;

	/* Each CPU keeps its latest changes to itself for a while. */
	write_file("/proc/sys/vm/stat_refresh", "1");
	while (fgets(line, sizeof(line), file) && sscanf(line, "Slab: %ld", &kb) != 1)
		;
	fclose(file);
	if (kb < 0)
		errx(1, "/proc/meminfo has no Slab");
	return kb;
}

static double growth_kb(void)
{
	long before;

	make_passes(1);
	before = slab_kb();
	make_passes(MANY_PASSES);
	return slab_kb() - before;
}

/* In a child, so that no probe of one measurement is there for the next. */
static double measure(void (*set_up)(void), double (*figure)(void))
{
	double result;
	int ends[2];

	fflush(stdout);
	if (pipe(ends))
		err(1, "pipe");
	if (!fork()) {
		set_up();
		result = figure();
		if (passes_seen() != passes_made)
			errx(1, "not all of the %u passes were counted", passes_made);
		_exit(write(ends[1], &result, sizeof(result)) < 0);
	}
	close(ends[1]);
	if (read(ends[0], &result, sizeof(result)) != sizeof(result))
		ksft_exit_fail_msg("a measurement failed\n");
	close(ends[0]);
	sleep_ms(500);
	return result;
}

static double report(const char *name, void (*set_up)(void), double bare)
{
	double cost = measure(set_up, cost_of_a_pass);

	ksft_print_msg("%-36s %6.0f instructions a pass, %.2f x\n", name, cost,
		       cost / (bare ?: cost));
	return cost;
}

int main(void)
{
	double bare, recorded, cost, growth;

	ksft_print_header();
	ksft_set_plan(4);
	run_on_cpu(0);

	bare = report("two bare uprobes", bare_uprobes, 0);
	recorded = report("two uprobes, recording a group read", recorded_uprobes, bare);
	cost = report("region, the maximum", maximum, bare);
	ksft_test_result(cost <= MAX_RATIO_OF_ONE * bare,
			 "one statistic costs at most %.2f x two bare uprobes\n", MAX_RATIO_OF_ONE);
	cost = report("region, five statistics", five_statistics, bare);
	ksft_test_result(cost <= MAX_RATIO_OF_FIVE * bare, "all five cost at most %.2f x\n",
			 MAX_RATIO_OF_FIVE);
	cost = report("region, recording each pass", recorded_passes, bare);
	ksft_test_result(cost <= MAX_RATIO_OF_RECORDING * bare && cost < recorded,
			 "recording costs at most %.2f x, and less than two group reads\n",
			 MAX_RATIO_OF_RECORDING);

	growth = measure(summary, growth_kb);
	ksft_print_msg("kernel memory grew by %.0f kB in %d passes\n", growth, MANY_PASSES);
	ksft_test_result(growth <= MAX_GROWTH_KB, "memory does not grow with the passes\n");
	ksft_finished();
}
