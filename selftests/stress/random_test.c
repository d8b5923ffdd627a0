// SPDX-License-Identifier: GPL-2.0
/* Random attributes, groups and ioctls. Most are near a valid event, to get past perf. */

#include <glob.h>
#include <libgen.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <kselftest_harness.h>

#include "stress.h"

#define SLOTS		12
#define MAX_NAMES	128
#define RING_BYTES	(2 * getpagesize())

struct subject {
	const struct pmu *pmu;
	struct perf_event_attr usual, named[MAX_NAMES];
	size_t names;
	__u64 meaningful[3];
	int cpus;
	struct slot {
		int fd, pid, cpu;
		void *ring;
	} slots[SLOTS];
	unsigned int accepted, refused, grouped, wrongly_accepted;
};

static void learn_names(struct subject *subject)
{
	const struct pmu *pmu = subject->pmu;
	char pattern[128];
	glob_t found;

	snprintf(pattern, sizeof(pattern), PMU_FOLDER "/%s/events/*", pmu->name);
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && subject->names < MAX_NAMES; i++)
		if (!strstr(found.gl_pathv[i], ".unit") && !strstr(found.gl_pathv[i], ".scale"))
			subject->named[subject->names++] =
				event_attr(pmu->name, basename(found.gl_pathv[i]));
	globfree(&found);
}

static void learn_formats(struct subject *subject)
{
	const char *pmu = subject->pmu->name;
	char pattern[128];
	glob_t found;

	snprintf(pattern, sizeof(pattern), PMU_FOLDER "/%s/format/*", pmu);
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *format = pmu_file(pmu, strstr(found.gl_pathv[i], "format/"));
		int low = atoi(strchr(format, ':') + 1);
		int high = strchr(format, '-') ? atoi(strchr(format, '-') + 1) : low;

		subject->meaningful[atoi(format + strlen("config"))] |=
			(~0ULL >> (63 - high)) & (~0ULL << low);
	}
	globfree(&found);
}

static __u64 random_bit(unsigned int bits)
{
	return 1ULL << random() % bits;
}

static __u64 random_period(void)
{
	if (one_in(8))
		return ONE_OF(0, 1, 2, 9999, 10000, 1ULL << 31, 1ULL << 32, ~0ULL >> 1, ~0ULL);
	return 50 * NS_PER_MS << random() % 10;
}

static void mutate(const struct subject *subject, struct perf_event_attr *attr)
{
	/* The word of flags has no name of its own. */
	__u64 *flags = &attr->read_format + 1;

	switch (random() % 10) {
	case 0:
		attr->config ^= one_in(2) ? random_bit(64) : random_word() & subject->meaningful[0];
		break;
	case 1:
		attr->config1 ^= one_in(2) ? random_bit(64) :
					     random_bit(16) & subject->meaningful[1];
		break;
	case 2:
		attr->config2 = one_in(4) ? random_bit(64) : 0;
		break;
	case 3:
		attr->sample_type ^= random_bit(25);
		attr->sample_regs_user = random_bit(40);
		attr->branch_sample_type = random_bit(19);
		break;
	case 4:
		attr->read_format = random() % 32;
		break;
	case 5:
		attr->freq = 1;
		attr->sample_freq = one_in(4) ? ONE_OF(4000, 100000, ~0ULL) : ONE_OF(0, 1, 10);
		break;
	case 6:
		attr->wakeup_events = random() % 4;
		attr->clockid = random() % 12;
		break;
	default:
		*flags ^= random_bit(one_in(2) ? 12 : 39);
	}
}

static struct perf_event_attr random_attr(const struct subject *subject)
{
	struct perf_event_attr attr = subject->named[random() % subject->names];
	bool usual = one_in(4);

	if (usual)
		attr = subject->usual;
	attr.disabled = one_in(2);
	attr.inherit = one_in(3);
	if (one_in(3)) {
		attr.sample_period = random_period();
		attr.sample_type = SAMPLE_TYPE | (one_in(4) ? PERF_SAMPLE_READ : 0);
	}
	if (!usual && subject->pmu->vary)
		subject->pmu->vary(&attr);
	while (one_in(2))
		mutate(subject, &attr);
	return attr;
}

/* Something else to lead or join a group, or to be a region's source. */
static struct perf_event_attr partner_attr(void)
{
	return (struct perf_event_attr) {
		.size = sizeof(struct perf_event_attr),
		.type = one_in(4) ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
		.config = ONE_OF(0, 1, 2, 3, PERF_COUNT_SW_DUMMY),
		.inherit = !one_in(4),
	};
}

static void empty(struct slot *slot)
{
	if (slot->fd >= 0)
		close(slot->fd);
	if (slot->ring)
		munmap(slot->ring, RING_BYTES);
	*slot = (struct slot) { .fd = -1 };
}

static void open_into(struct subject *subject, struct slot *slot, const struct slot *other)
{
	bool ours = !one_in(8), on_task = subject->pmu->per_task != one_in(6);
	struct perf_event_attr attr = ours ? random_attr(subject) : partner_attr();
	int leader = one_in(3) && other != slot ? other->fd : -1;
	struct slot opened = { .pid = on_task ? 0 : -1, .cpu = -1 };

	if (!on_task || one_in(6))
		opened.cpu = one_in(2) ? 0 : random() % (subject->cpus + 1);
	if (leader >= 0 && !one_in(8)) {
		opened.pid = other->pid;
		opened.cpu = other->cpu;
	}
	opened.fd = event_open_on(attr, opened.pid, opened.cpu, leader);
	if (opened.fd < 0) {
		subject->refused += ours;
		return;
	}

	empty(slot);
	*slot = opened;
	if (!ours)
		return;
	subject->accepted++;
	subject->grouped += leader >= 0;
	subject->wrongly_accepted += attr.config & ~subject->meaningful[0] ||
				     attr.config1 & ~subject->meaningful[1] ||
				     attr.config2 & ~subject->meaningful[2];
}

static void control(const struct subject *subject, struct slot *slot, const struct slot *other)
{
	unsigned long request = ONE_OF(PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
				       PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_REFRESH,
				       PERF_EVENT_IOC_PAUSE_OUTPUT);
	__u64 buffer[8 + 4 * SLOTS] = { random_period() };
	struct perf_event_attr attr;

	switch (random() % 12) {
	case 0:
		ioctl(slot->fd, PERF_EVENT_IOC_PERIOD, buffer);
		break;
	case 1:
		ioctl(slot->fd, PERF_EVENT_IOC_SET_OUTPUT, other->fd);
		break;
	case 2:
		attr = random_attr(subject);
		ioctl(slot->fd, ONE_OF(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, PERF_EVENT_IOC_SET_FILTER,
				       PERF_EVENT_IOC_ID), &attr);
		break;
	case 3:
		if (!slot->ring)
			slot->ring = mmap(NULL, RING_BYTES, PROT_READ, MAP_SHARED, slot->fd, 0);
		if (slot->ring == MAP_FAILED)
			slot->ring = NULL;
		break;
	case 4 ... 6:
		if (read(slot->fd, buffer, sizeof(buffer)) < 0)
			empty(slot);
		break;
	default:
		ioctl(slot->fd, request, random() % 2);
	}
}

static void stir(const struct subject *subject)
{
	char path[96], cpu[] = { '0' + random() % subject->cpus, '\0' };

	if (one_in(50)) {
		snprintf(path, sizeof(path), PMU_FOLDER "/%s/cpumask", subject->pmu->name);
		write_file(path, cpu);
	} else if (one_in(50)) {
		run_on_cpu(atoi(cpu));
	} else if (one_in(100)) {
		if (!fork())
			_exit(0);
		wait(NULL);
	} else {
		stir_pmu(subject->pmu);
	}
}

static void take_step(struct subject *subject)
{
	struct slot *slot = &subject->slots[random() % SLOTS];
	const struct slot *other = &subject->slots[random() % SLOTS];

	if (slot->fd < 0 || one_in(3))
		open_into(subject, slot, other);
	else
		control(subject, slot, other);
	if (one_in(8))
		stir(subject);
}

/* A driver's instances share its steps. */
static unsigned int steps_for(const struct pmu *instance)
{
	unsigned int instances = 0;

	for_each_pmu()
		instances += !strcmp(pmu->module, instance->module);
	return amount(600, 100000) / instances;
}

TEST(random_attributes_groups_and_ioctls)
{
	const char *only = getenv("STRESS_DRIVER");
	static struct subject subject;

	seed();
	signal(SIGTRAP, SIG_IGN);
	for_each_pmu() {
		unsigned int steps = steps_for(pmu);

		if (only && strcmp(pmu->module, only))
			continue;
		subject = (struct subject) { .pmu = pmu, .cpus = get_nprocs() };
		subject.usual = usual_attr(pmu);
		learn_names(&subject);
		learn_formats(&subject);
		for (int i = 0; i < SLOTS; i++)
			subject.slots[i].fd = -1;
		prepare_pmu(pmu);

		for (unsigned int step = 0; step < steps; step++)
			take_step(&subject);
		for (int i = 0; i < SLOTS; i++)
			empty(&subject.slots[i]);

		ksft_print_msg("%s: %u steps; %u events accepted (%u in groups), %u refused\n",
			       pmu->name, steps, subject.accepted, subject.grouped,
			       subject.refused);
		EXPECT_EQ(0, subject.wrongly_accepted);
		EXPECT_GT(subject.accepted, steps / 50);
		EXPECT_GT(subject.refused, steps / 50);
		EXPECT_GT(subject.grouped, 0);
	}
	EXPECT_NE(NULL, subject.pmu);
	release_pmus();
}

TEST_HARNESS_MAIN
