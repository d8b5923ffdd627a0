// SPDX-License-Identifier: GPL-2.0
/* What needs no model, and so can be asked of silicon. It uses whichever cores are ready. */

#include <err.h>
#include <stdint.h>

#include <kselftest_harness.h>

#include "linux.h"

#define PERIOD_NS	250000
#define SAMPLE_MS	50
#define SAMPLES		(SAMPLE_MS * NS_PER_MS / PERIOD_NS)
#define TURNS		1000000
/* In bytes, generously. */
#define SPINNER_SIZE	64

/* Enough for any chip with this core. */
#define MAX_CORES	16

static bool file_says(const char *pmu, const char *name, const char *word)
{
	const char *text = pmu_file(pmu, name);

	return text && !strcmp(text, word);
}

/* Return: the first ready core after @core whose file @name has @word, or -1. */
static int next_core(int core, char **pmu, const char *name, const char *word)
{
	while (++core < MAX_CORES) {
		if (asprintf(pmu, "a53_pmu_%d", core) < 0)
			abort();
		if (file_says(*pmu, name, word) && file_says(*pmu, "status", "ready"))
			return core;
	}
	return -1;
}

struct census {
	unsigned int samples, lost, in_spinner;
	int cpu;
};

static __attribute__((__noinline__)) void spinner(void)
{
	spin(TURNS);
}

/* With @busy, this thread spins meanwhile. Otherwise it sleeps. */
static struct census sample_core(const char *pmu, bool busy)
{
	int fd = event_open(sampling_attr(pmu, "a53_pc", PERIOD_NS), -1);
	struct census census = { .cpu = -1 };
	const struct sample *sample;
	struct ring ring;

	if (fd < 0)
		errx(1, "cannot sample %s: %s", pmu, strerror(-fd));
	ring = ring_map(fd);
	event_enable(fd);
	for (__u64 end = now_ns() + SAMPLE_MS * NS_PER_MS; now_ns() < end;)
		busy ? spinner() : sleep_ms(SAMPLE_MS);
	event_disable(fd);

	while ((sample = ring_next(&ring))) {
		census.samples++;
		census.in_spinner += sample->ip - (uintptr_t)spinner < SPINNER_SIZE;
		census.cpu = sample->cpu;
	}
	census.lost = event_read(fd).lost_samples;
	ring_unmap(&ring);
	close(fd);
	return census;
}

/* Linux may number its CPUs in another order. An idle core may hide its PC. */
static int cpu_of(const char *pmu, int core)
{
	int cpu = sample_core(pmu, false).cpu;

	return cpu < 0 ? core : cpu;
}

TEST(every_core_is_sampled_at_the_rate_or_its_losses_are_counted)
{
	int core = -1, tested = 0;
	char *pmu;

	for (; (core = next_core(core, &pmu, "status", "ready")) >= 0; tested++) {
		struct census census = sample_core(pmu, false);

		TH_LOG("%s: %u samples, and %u lost", pmu, census.samples, census.lost);
		EXPECT_GT(census.samples + census.lost, SAMPLES / 2);
	}
	if (!tested)
		SKIP(return, "no core is ready; see extpmu status");
}

TEST(samples_of_linux_fall_in_the_loop_that_it_runs)
{
	int core = -1, tested = 0;
	char *pmu;

	for (; (core = next_core(core, &pmu, "runs", "linux")) >= 0; tested++) {
		struct census census;

		run_on_cpu(cpu_of(pmu, core));
		census = sample_core(pmu, true);
		TH_LOG("%s: %u of %u samples", pmu, census.in_spinner, census.samples);
		EXPECT_GT(census.in_spinner, census.samples / 2);
	}
	if (!tested)
		SKIP(return, "no core that runs Linux has a PMU of ours");
}

TEST(a_known_loop_under_linux_counts_exactly)
{
	int core = -1, tested = 0;
	char *pmu;

	while ((core = next_core(core, &pmu, "runs", "linux")) >= 0) {
		__u64 loads = 0;
		int cpu, fd;

		if (!file_says(pmu, "caps/counting", "1"))
			continue;
		cpu = cpu_of(pmu, core);
		fd = event_open(user_loads_attr(pmu), -1);
		ASSERT_GE(fd, 0);
		event_enable(fd);
		/* Another task on that core would add its own loads. */
		for (int try = 0; try < 10 && loads != TURNS; try++)
			loads = count_user_loads(fd, cpu, TURNS);
		TH_LOG("%s: %llu loads", pmu, loads);
		EXPECT_EQ(TURNS, loads);
		close(fd);
		tested++;
	}
	if (!tested)
		SKIP(return, "armv8_pmuv3 has the counters of every core that runs Linux");
}

TEST_HARNESS_MAIN
