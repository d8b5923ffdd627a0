// SPDX-License-Identifier: GPL-2.0
/* The events, against what programs imply and what was measured on silicon. Needs --icount. */

#include <sys/param.h>

#include <kselftest_harness.h>

#include "harness.h"
#include "layers.h"

#define SEED		24
#define RANDOM_PROGRAMS	200

/*
 * RUN on an EFR32xG24, from the profiler reports in Silicon Labs' MLTK
 * (github.com/SiliconLabs/mltk), which round to hundreds from 1000 up.
 */
static const struct {
	unsigned int inputs, outputs, cycles;
} fc_figures[] = {
	{ 32, 2, 123 }, { 32, 2, 127 }, { 16, 4, 135 }, { 40, 3, 214 }, { 32, 4, 231 },
	{ 50, 3, 259 }, { 8, 16, 302 }, { 80, 3, 396 }, { 40, 7, 477 }, { 16, 16, 496 },
	{ 40, 11, 749 }, { 80, 6, 772 }, { 128, 4, 809 }, { 32, 16, 878 }, { 8, 128, 2300 },
	{ 32, 140, 7600 }, { 128, 128, 25400 }, { 128, 640, 126700 },
};

static const struct {
	unsigned int elements, programs, cycles;
} add_figures[] = {
	{ 11, 1, 50 }, { 80, 1, 292 }, { 96, 1, 348 }, { 200, 1, 712 }, { 256, 1, 908 },
	{ 350, 1, 1200 }, { 4096, 2, 14400 }, { 16384, 8, 57400 },
};

static bool matches_silicon(long cycles, long published)
{
	printf("# RUN %ld, and %ld on silicon\n", cycles, published);
	return labs(cycles - published) <= (published < 1000 ? 9 : 57);
}

TEST(fully_connected_layers_match_silicon)
{
	for (int i = 0; i < ARRAY_SIZE(fc_figures); i++) {
		unsigned int inputs = fc_figures[i].inputs, outputs = fc_figures[i].outputs;
		struct device device = device_open(i % 2, 1 << 17);
		struct fc_layer layer = fc_make(&device, random_tensor(&device, inputs), outputs);
		int run = enabled_event(&device, RUN), cmd = enabled_event(&device, CMD), noop;

		fc_run(&device, &layer);
		EXPECT_EQ(0, fc_errors(&device, &layer));
		EXPECT_TRUE(matches_silicon(event_count(run), fc_figures[i].cycles));
		EXPECT_EQ(outputs * (inputs + 3), event_count(cmd));
		close(run);
		close(cmd);

		noop = enabled_event(&device, NOOPS);
		fc_run(&device, &layer);
		EXPECT_EQ(outputs, event_count(noop));
		close(noop);
	}
}

TEST(additions_match_silicon)
{
	for (int i = 0; i < ARRAY_SIZE(add_figures); i++) {
		unsigned int elements = add_figures[i].elements;
		struct device device = device_open(i % 2, 1 << 16);
		struct tensor left = random_tensor(&device, elements);
		struct add_layer layer = add_make(&device, left, random_tensor(&device, elements));
		int run = enabled_event(&device, RUN), cmd = enabled_event(&device, CMD);
		__u64 programs = model_tally(&device, MVP_TALLY_PROGRAMS);

		add_run(&device, &layer);
		EXPECT_EQ(0, add_errors(&device, &layer));
		EXPECT_TRUE(matches_silicon(event_count(run), add_figures[i].cycles));
		EXPECT_EQ(4 * (elements / 2), event_count(cmd));
		EXPECT_EQ(add_figures[i].programs,
			  model_tally(&device, MVP_TALLY_PROGRAMS) - programs);
		close(run);
		close(cmd);
	}
}

TEST(a_wrong_output_is_noticed)
{
	struct device device = open_fresh(0);
	struct fc_layer fc = fc_make(&device, random_tensor(&device, 16), 8);
	struct add_layer add = add_make(&device, fc.input, fc.input);
	__u8 *bytes = device.buffer;

	fc_run(&device, &fc);
	add_run(&device, &add);
	bytes[fc.output.offset + 7]++;
	bytes[add.output.offset + 15]++;
	EXPECT_EQ(1, fc_errors(&device, &fc));
	EXPECT_EQ(1, add_errors(&device, &add));
}

TEST(the_relations_hold_on_random_programs)
{
	struct device device = open_fresh(1);
	__u64 counts[EVENTS], totals[EVENTS] = {};

	srandom(SEED);
	for (int i = 0; i < BUFFER_SIZE; i++)
		((__u8 *)device.buffer)[i] = random();

	for (int i = 0; i < RANDOM_PROGRAMS && __test_passed(_metadata); i++) {
		struct implied implied;
		struct extpmu_mvp_run run = random_program(&implied);
		__u64 *bus = &counts[LOAD0STALL], *fence = &counts[LOAD0FENCESTALL];

		ASSERT_EQ(0, count_all(&device, &run, counts));
		EXPECT_EQ(implied.instructions, counts[CMD]);
		EXPECT_EQ(implied.noops, counts[NOOPS]);
		EXPECT_EQ(counts[CMD] - counts[NOOPS], counts[ALUACTIVE]);
		EXPECT_EQ(14, counts[RUN] - counts[CMD] - counts[STALL]);
		EXPECT_GE(counts[BUSSTALL], MAX(bus[0], MAX(bus[1], bus[2])));
		EXPECT_LE(counts[BUSSTALL], bus[0] + bus[1] + bus[2]);
		EXPECT_GE(counts[IOFENCESTALL], MAX(fence[0], fence[1]));
		EXPECT_LE(counts[IOFENCESTALL], fence[0] + fence[1]);
		EXPECT_GE(counts[STALL],
			  MAX(counts[PIPESTALL], MAX(counts[IOFENCESTALL], counts[BUSSTALL])));
		for (int event = 0; event < EVENTS; event++) {
			EXPECT_LE(counts[event], counts[RUN]);
			totals[event] += counts[event];
		}
	}
	for (int event = 0; event < EVENTS; event++) {
		EXPECT_GT(totals[event], 0)
			TH_LOG("%s", event_name(event));
	}
}

static __u64 count_with(const struct device *device, __u32 streams, __u32 options, enum event event)
{
	struct extpmu_mvp_run run = { .options = options, .program = {
		.arrays = { { 0, { INT8, 0, DIM(1024, 1) } } },
		.loops = { { TIMES(1024) } },
		.instructions = { { 0, streams, BEGIN(0) | END(0) | ENDPROG } },
	} };
	__u64 counts[EVENTS];

	return count_all(device, &run, counts) ? -1 : counts[event];
}

TEST(outcompressdis_stops_stores_merging)
{
	struct device device = open_fresh(0);
	__u32 store = STORE(0, 0, STEP(2));

	EXPECT_EQ(0, count_with(&device, store, 0, STORESTALL));
	EXPECT_EQ(2 * 1024, count_with(&device, store, EXTPMU_MVP_OUTCOMPRESSDIS, STORESTALL));
}

TEST(incachedis_fetches_each_word_again)
{
	struct device device = open_fresh(0);
	__u32 load0 = LOAD0(0, 0, STEP(2)), load1 = LOAD1(0, 0, STEP(2));

	EXPECT_EQ(0, count_with(&device, load0, 0, STALL));
	EXPECT_EQ(1, count_with(&device, load0, 0, LOAD0AHBSTALL));
	EXPECT_EQ(1 + 3 * 256, count_with(&device, load0, EXTPMU_MVP_INCACHEDIS, LOAD0AHBSTALL));
	EXPECT_GT(count_with(&device, load1, EXTPMU_MVP_INCACHEDIS, LOAD1STALL), 700);
	EXPECT_EQ(0, count_with(&device, load1, EXTPMU_MVP_INCACHEDIS, LOAD0STALL));
}

TEST(a_program_takes_its_time_and_ends_with_an_interrupt)
{
	struct device device = open_fresh(0);
	__u64 start = now_ns(), elapsed;

	must_run(&device, noops_for_ms(20));
	elapsed = now_ns() - start;
	EXPECT_GE(elapsed, 20 * NS_PER_MS);
	EXPECT_LT(elapsed, 21 * NS_PER_MS);
	EXPECT_EQ(1, model_tally(&device, MVP_TALLY_INTERRUPTS));
	EXPECT_EQ(MVP_CLOCK_HZ, atoi(pmu_file("mvp_0", "caps/clock_hz")));
}

TEST_HARNESS_MAIN
