// SPDX-License-Identifier: GPL-2.0
/*
 * What a read and a sample cost, beside armv8_pmuv3, by the model's own tallies.
 * Needs -icount. Documentation/performance.rst has the method.
 */

#include <math.h>
#include <sys/mount.h>

#include <kselftest_harness.h>

#include "batches.h"
#include "halts.h"
#include "linux.h"

#define THEIR_PMU	"armv8_cortex_a53"
#define READER		0
/* The other core that armv8_pmuv3 drives. */
#define THEIR_CORE	1

#define BATCH		50
#define BATCHES		40

struct cost {
	double reader, watched, interrupts, accesses;
};

static struct cost tallies(int core)
{
	return (struct cost) {
		.reader = board_event_total(READER, INST_RETIRED),
		.watched = board_event_total(core, INST_RETIRED),
		.interrupts = board_tally(core, A53_TALLY_INTERRUPTS),
		.accesses = board_tally(core, A53_TALLY_ACCESSES),
	};
}

static struct cost difference(struct cost more, struct cost less, double per)
{
	return (struct cost) {
		(more.reader - less.reader) / per, (more.watched - less.watched) / per,
		(more.interrupts - less.interrupts) / per, (more.accesses - less.accesses) / per,
	};
}

static struct cost least_of(struct cost a, struct cost b)
{
	return (struct cost) {
		fmin(a.reader, b.reader), fmin(a.watched, b.watched),
		fmin(a.interrupts, b.interrupts), fmin(a.accesses, b.accesses),
	};
}

static struct cost cost_of_reads(int fd, int core, int reads)
{
	struct cost before = tallies(core);
	char buffer[512];

	for (int i = 0; i < reads; i++)
		if (read(fd, buffer, sizeof(buffer)) <= 0)
			abort();
	return difference(tallies(core), before, 1);
}

/* The cheapest batches are those that no tick, poll or other work fell into. */
static struct cost cost_per_read(int fd, int core)
{
	struct cost once = { 1e99, 1e99, 1e99, 1e99 }, twice = once;

	for (int batch = 0; batch < BATCHES; batch++) {
		once = least_of(once, cost_of_reads(fd, core, BATCH));
		twice = least_of(twice, cost_of_reads(fd, core, 2 * BATCH));
	}
	return difference(twice, once, BATCH);
}

static struct cost cost_of_one_counter(const char *pmu, int core)
{
	int fd = event_open_on(event_attr(pmu, "event=0x08"), -1, core, -1);
	struct cost cost;

	event_enable(fd);
	cost = cost_per_read(fd, core);
	close(fd);
	return cost;
}

static void show(const char *name, struct cost cost)
{
	printf("# %s: %.0f instructions on CPU 0, %.0f on the watched core, ", name, cost.reader,
	       cost.watched);
	printf("%.2f interrupts to it, %.2f bus accesses\n", cost.interrupts, cost.accesses);
	fflush(stdout);
}

FIXTURE(cost) {};

FIXTURE_SETUP(cost)
{
	run_on_cpu(READER);
	reset_board();
	ASSERT_STREQ("0", pmu_file(OUR_PMU, "cpumask"));
}

FIXTURE_TEARDOWN(cost)
{
	reset_board();
}

TEST_F(cost, of_a_read)
{
	struct cost theirs_own_core = cost_of_one_counter(THEIR_PMU, READER);
	struct cost theirs_other_core = cost_of_one_counter(THEIR_PMU, THEIR_CORE);
	struct cost ours = cost_of_one_counter(OUR_PMU, OUR_CORE);

	show("armv8_pmuv3, read on its own core", theirs_own_core);
	show("armv8_pmuv3, read from another core", theirs_other_core);
	show("a53_pmu_2, read", ours);
	EXPECT_TRUE(theirs_other_core.interrupts > 0.9);
	EXPECT_TRUE(ours.watched == 0 && ours.interrupts == 0);
	EXPECT_TRUE(ours.reader <= 1.05 * theirs_own_core.reader);
	EXPECT_TRUE(ours.accesses == 2);
}

TEST_F(cost, of_reading_a_group_of_seven_and_of_polling_it)
{
	struct perf_event_attr attr = event_attr(OUR_PMU, "a53_cpu_cycles");
	struct cost group, per_second, before;
	int leader;

	attr.read_format = PERF_FORMAT_GROUP;
	leader = event_open(attr, -1);
	for (int i = 0; i < 6; i++)
		ASSERT_GE(event_open(event_attr(OUR_PMU, REFILL_NAME), leader), 0);
	event_enable(leader);
	group = cost_per_read(leader, OUR_CORE);
	before = tallies(OUR_CORE);
	sleep_ms(2000);
	per_second = difference(tallies(OUR_CORE), before, 2);

	show("a group of seven, read", group);
	show("polling it for a second", per_second);
	EXPECT_TRUE(group.accesses == 8);
	EXPECT_NEAR(3600, 100, per_second.accesses);
}

#define NO_WORK		(-1)
#define WINDOWS		12
#define PERIOD		40000

/* A fixed loop on this CPU, or a fixed time. */
static struct cost cost_of_window(int core, int worker)
{
	struct cost before = tallies(core);

	if (worker == NO_WORK)
		sleep_ms(20);
	else
		spin(6000000);
	return difference(tallies(core), before, 1);
}

/* What sampling adds to the quietest window without it, in its own quietest. */
static struct cost cost_per_sample(struct perf_event_attr attr, int core, int worker)
{
	int fd = event_open_on(attr, -1, core < CORE ? core : READER, -1);
	struct cost quiet = { 1e99, 1e99, 1e99, 1e99 }, least = quiet;
	struct ring ring = ring_map(fd);

	run_on_cpu(worker == NO_WORK ? READER : worker);
	for (int window = 0; window < WINDOWS; window++)
		quiet = least_of(quiet, cost_of_window(core, worker));

	event_enable(fd);
	for (int window = 0; window < WINDOWS; window++) {
		struct cost cost;
		int samples = 0;
		__u64 head;

		ring.position = __atomic_load_n(&ring.page->data_head, __ATOMIC_ACQUIRE);
		cost = cost_of_window(core, worker);
		head = __atomic_load_n(&ring.page->data_head, __ATOMIC_ACQUIRE);
		while (ring.position < head && ring_next(&ring))
			samples++;
		least = least_of(least, difference(cost, quiet, samples));
	}
	ring_unmap(&ring);
	close(fd);
	run_on_cpu(READER);
	return least;
}

TEST_F(cost, of_a_sample)
{
	struct perf_event_attr pc = sampling_attr(OUR_PMU, "a53_pc", PERIOD);
	struct cost theirs = cost_per_sample(sampling_attr(THEIR_PMU, "cpu_cycles", PERIOD),
					     THEIR_CORE, THEIR_CORE);
	struct cost both_idle = cost_per_sample(pc, OUR_CORE, NO_WORK);
	pid_t child = start_spinner(OUR_CORE);
	struct cost both_busy = cost_per_sample(pc, OUR_CORE, READER);

	stop_child(child);
	show("armv8_pmuv3, sample", theirs);
	show("a53_pc, sample with both cores idle", both_idle);
	/* The watched core's own loop is no cost of ours. */
	TH_LOG("with both busy: %.0f instructions on CPU 0, %.2f bus accesses",
	       both_busy.reader, both_busy.accesses);

	EXPECT_TRUE(both_idle.interrupts == 0 && both_idle.watched == 0);
	EXPECT_TRUE(both_idle.accesses > 4.9 && both_idle.accesses <= 5);
	EXPECT_TRUE(both_busy.accesses > 4.9 && both_busy.accesses <= 5);
	EXPECT_TRUE(both_busy.reader <= theirs.reader + theirs.watched);
}

static struct cost cost_with_reads(const struct extpmu_a53_reads *reads)
{
	return cost_per_sample(reading_attr(PMU, "a53_pc", PERIOD, define_reads(PMU, reads, NULL)),
			       CORE, READER);
}

/* It has two ranges of handler code, and watches the tick and the idle task's handle. */
static struct extpmu_a53_reads as_for_freertos(void)
{
	struct extpmu_a53_reads reads = make_up_rtos();

	reads.states[reads.state_count++] = (struct extpmu_a53_state) { .least = 4, .most = 8 };
	reads.states[reads.state_count++] = (struct extpmu_a53_state) { .least = 12, .most = 16 };
	for (int i = 0; i < 10; i++)
		reads.watches[i] = (struct extpmu_a53_variable) { TICK + 8 * i, 8 };
	reads.watch_count = 2;
	reads.record_every = 32;
	run_task(0, "a name, 15 long");
	return reads;
}

TEST_F(cost, of_a_sample_with_its_task)
{
	struct extpmu_a53_reads reads = as_for_freertos();
	struct cost plain, task, watching;

	rig_start(CORE, 1);
	plain = cost_per_sample(sampling_attr(PMU, "a53_pc", PERIOD), CORE, READER);
	task = cost_with_reads(&reads);
	reads.watch_count += 8;
	reads.record_every = 1;
	watching = cost_with_reads(&reads);

	show("a53_pc, sample of firmware", plain);
	show("a53_pc, sample with its task", task);
	show("a53_pc, sample with its task and eight variables", watching);
	TH_LOG("with its task, %.3f times a plain sample", task.reader / plain.reader);
	EXPECT_TRUE(task.reader <= 1.15 * plain.reader);
	EXPECT_TRUE(watching.watched == 0 && watching.interrupts == 0);
	EXPECT_NEAR(plain.accesses, 0.05, watching.accesses);
}

/*
 * With a period that no bus can meet, the reader hardly waits, and so its instructions are
 * all work. The bus's own delay then brings the rate down to about 1 MHz.
 */
#define NO_WAIT_NS	100
#define BUS_DELAY_NS	400

/* Each has one tick. */
#define BATCH_WINDOW_MS	4
#define BATCH_WINDOWS	3

/* All that happens in the quietest window, for each sample: nothing is taken off. */
static struct cost cost_in_batches(struct perf_event_attr attr, int core, double *rate)
{
	struct cost least = { 1e99, 1e99, 1e99, 1e99 }, totals[BATCH_WINDOWS + 1];
	struct sampler sampler = start_sampler(attr);
	__u64 times[BATCH_WINDOWS + 1];
	const struct batches *all;

	run_on_cpu(THEIR_CORE);
	event_enable(sampler.fd);
	for (int i = 0; i <= BATCH_WINDOWS; i++) {
		sleep_ms(i ? BATCH_WINDOW_MS : 1);
		times[i] = now_ns();
		totals[i] = tallies(core);
	}
	all = sample_for(&sampler, 0);
	stop_sampler(&sampler);

	*rate = 0;
	for (int i = 0; i < BATCH_WINDOWS; i++) {
		unsigned int samples = 0;

		for (unsigned int n = 0; n < all->count; n++)
			samples += all->samples[n].time - times[i] < times[i + 1] - times[i];
		least = least_of(least, difference(totals[i + 1], totals[i], samples));
		*rate += samples * 1e9 / (times[BATCH_WINDOWS] - times[0]);
	}
	return least;
}

static struct cost cost_at_1_mhz(const char *name, struct perf_event_attr attr, int core)
{
	struct cost cost;
	double rate, unhurried_rate;

	cost = cost_in_batches(attr, core, &rate);
	attr.sample_period = NO_WAIT_NS;
	board_control_write(core, A53_CONTROL_BUS_DELAY, BUS_DELAY_NS);
	cost.reader = cost_in_batches(attr, core, &unhurried_rate).reader;
	board_control_write(core, A53_CONTROL_BUS_DELAY, 0);
	printf("# reached %.0f Hz, and %.0f Hz with no waiting\n", rate, unhurried_rate);
	show(name, cost);
	return cost;
}

TEST_F(cost, of_a_sample_at_1_mhz)
{
	struct perf_event_attr of_linux = batch_attr(OUR_PMU, MEGAHERTZ_NS);
	struct cost idle, busy, calling, firmware, roaming;
	pid_t child;

	idle = cost_at_1_mhz("1 MHz, Linux idle", of_linux, OUR_CORE);
	child = start_spinner(OUR_CORE);
	busy = cost_at_1_mhz("1 MHz, Linux busy", of_linux, OUR_CORE);
	stop_child(child);
	child = start_syscaller(OUR_CORE);
	calling = cost_at_1_mhz("1 MHz, Linux making only system calls", of_linux, OUR_CORE);
	stop_child(child);
	rig_start(CORE, 1);
	firmware = cost_at_1_mhz("1 MHz, firmware asleep", batch_attr(PMU, MEGAHERTZ_NS), CORE);
	board_start_firmware(CORE, "roaming.elf", 1);
	roaming = cost_at_1_mhz("1 MHz, firmware on many pages", batch_attr(PMU, MEGAHERTZ_NS),
				CORE);

	EXPECT_TRUE(roaming.reader <= 150 && roaming.accesses <= 3);
	EXPECT_TRUE(firmware.watched == 0 && firmware.interrupts == 0);
	EXPECT_TRUE(firmware.reader <= 145 && idle.reader <= 145 && busy.reader <= 145);
	EXPECT_TRUE(firmware.accesses <= 2.1 && idle.accesses <= 2.1 && busy.accesses <= 2.1);
	EXPECT_TRUE(calling.reader <= 210 && calling.accesses <= 3.9);
}

TEST_F(cost, of_a_sample_at_1_mhz_with_its_task)
{
	struct perf_event_attr attr = batch_attr(PMU, MEGAHERTZ_NS);
	struct extpmu_a53_reads reads = as_for_freertos();

	rig_start(CORE, 1);
	attr.config2 = define_reads(PMU, &reads, NULL);
	EXPECT_TRUE(cost_at_1_mhz("1 MHz, with its task", attr, CORE).reader <= 210);
	reads.watch_count += 8;
	reads.record_every = 1;
	attr.config2 = define_reads(PMU, &reads, NULL);
	EXPECT_TRUE(cost_at_1_mhz("1 MHz, and eight variables", attr, CORE).reader <= 285);
}

/* Return: the bytes that this thread has got from the slab allocators. */
static __u64 bytes_allocated(struct ring *ring)
{
	/* After the size, kmalloc and kmem_cache_alloc both have these fields. */
	const struct __attribute__((__packed__)) {
		struct perf_event_header header;
		__u32 size;
		__u64 common, call_site, pointer, bytes_requested, bytes_allocated;
	} *record;
	__u64 sum = 0;

	while ((record = (const void *)ring_next(ring)))
		sum += record->bytes_allocated;
	return sum;
}

static struct ring trace_allocations(const char *tracepoint)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_TRACEPOINT,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW,
	};
	char path[128];
	FILE *id;

	mount("none", "/sys/kernel/tracing", "tracefs", 0, NULL);
	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/kmem/%s/id", tracepoint);
	id = fopen(path, "r");
	if (!id || fscanf(id, "%llu", &attr.config) != 1)
		abort();
	return ring_map(event_open_on(attr, 0, READER, -1));
}

TEST_F(cost, per_event_from_7_to_70_open_events)
{
	struct ring general = trace_allocations("kmalloc");
	struct ring caches = trace_allocations("kmem_cache_alloc");
	struct perf_event_attr attr = event_attr(OUR_PMU, REFILL_NAME);
	double bytes[2], per_read[2], per_second[2];
	static const int counts[] = { 7, 70 };
	int fds[70];

	for (int run = 0; run < 2; run++) {
		struct cost before;

		bytes_allocated(&general);
		bytes_allocated(&caches);
		for (int i = 0; i < counts[run]; i++) {
			/* The first one stays on its counter, to be read. */
			attr.pinned = !i;
			fds[i] = event_open(attr, -1);
			event_enable(fds[i]);
		}
		bytes[run] = (bytes_allocated(&general) + bytes_allocated(&caches)) / counts[run];
		per_read[run] = cost_per_read(fds[0], OUR_CORE).reader;
		before = tallies(OUR_CORE);
		sleep_ms(1000);
		per_second[run] = difference(tallies(OUR_CORE), before, counts[run]).reader;
		TH_LOG("%d events, each: %.0f bytes, %.0f instructions a read, %.0f a second",
		       counts[run], bytes[run], per_read[run], per_second[run]);
		for (int i = 0; i < counts[run]; i++)
			close(fds[i]);
	}
	EXPECT_TRUE(bytes[0] > 0 && bytes[1] <= 1.02 * bytes[0]);
	EXPECT_TRUE(per_read[0] > 0 && per_read[1] <= 1.02 * per_read[0]);
	EXPECT_TRUE(per_second[1] > 0 && per_second[1] <= per_second[0]);
}

TEST_F(cost, of_turns_on_a_working_core)
{
	static const struct {
		const char *name;
		unsigned int period_us, work_us;
		double most_instructions;
	} loads[] = {
		{ "a core that is half busy", 1000, 500, 24e6 },
		{ "a core with short bursts", 50000, 300, 80e6 },
	};

	for (int i = 0; i < 12; i++)
		start_counting(REFILL_NAME);
	for (int i = 0; i < ARRAY_SIZE(loads); i++) {
		struct cost before, per_second;

		start_bursts(loads[i].period_us, loads[i].work_us);
		sleep_ms(300);
		before = tallies(CORE);
		sleep_ms(200);
		per_second = difference(tallies(CORE), before, 0.2);
		TH_LOG("12 events on %s, a second: %.0f instructions, %.0f bus accesses",
		       loads[i].name, per_second.reader, per_second.accesses);
		EXPECT_TRUE(per_second.reader <= loads[i].most_instructions);
	}
}

TEST_F(cost, of_an_overflow_in_skid)
{
	int skid;

	board_start_firmware(CORE, "phases.elf", 1);
	skid = median_skid();
	TH_LOG("median skid: %d instructions", skid);
	EXPECT_LE(skid, 4);
}

TEST_F(cost, of_a_halt)
{
	unsigned int by_linux, by_core;

	start_checksum(1);
	by_linux = accesses_in_a_halt();
	start_checksum(3);
	by_core = accesses_in_a_halt();
	printf("# a halt: %u bus accesses if Linux copies the stack, %u if the core loads it\n",
	       by_linux, by_core);
	EXPECT_LE(by_linux, 45);
	EXPECT_LE(by_core, 240);
}

TEST_HARNESS_MAIN
