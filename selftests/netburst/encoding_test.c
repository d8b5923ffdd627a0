// SPDX-License-Identifier: GPL-2.0
/* What each name puts in the registers, by Intel's manual and by libpfm4. */

#include <dlfcn.h>
#include <err.h>
#include <glob.h>

#include <kselftest_harness.h>

#include "harness.h"

/* After the kernel's perf_event.h, of which it would otherwise bring a copy. */
#include <perfmon/pfmlib_perf_event.h>

#define COUNTERS	18
#define FIRST_CCCR	0x360
#define CCCR_ENABLE	0x1000

struct programming {
	int enabled_counters, counter;
	bool beside_leader;
	__u64 escr, cccr;
};

/* The caller runs on @cpu. */
static struct programming observe(struct perf_event_attr attr, const struct name *name, int cpu)
{
	struct programming seen = { };
	int leader = open_leader_for(name->text, -1, cpu);
	int fd = event_open_on(attr, -1, cpu, leader);

	if (fd < 0)
		errx(1, "cannot open %s: %s", name->text, strerror(-fd));
	event_enable(leader < 0 ? fd : leader);
	seen.escr = model_msr(name->event->first_escr + is_second_thread(cpu));
	for (int counter = 0; counter < COUNTERS; counter++) {
		__u64 cccr = model_msr(FIRST_CCCR + counter);

		/* A leader takes the first of its counters. */
		if (cccr & CCCR_ENABLE && leader >= 0 && !seen.beside_leader) {
			seen.beside_leader = true;
		} else if (cccr & CCCR_ENABLE) {
			seen.enabled_counters++;
			seen.counter = counter;
			seen.cccr = cccr;
		}
	}
	close(fd);
	close(leader);
	return seen;
}

TEST_UNLESS(no_pmu, sysfs_has_21_events_and_58_bits)
{
	size_t names = 0;
	glob_t found;

	for (const struct name *name = all_names(); name->text; name++)
		names++;
	ASSERT_EQ(0, glob(PMU_FOLDER "/" PMU "/events/*", 0, NULL, &found));
	EXPECT_EQ(21 + 58, names);
	EXPECT_EQ(names, found.gl_pathc);
}

TEST_UNLESS(no_model, each_name_programs_its_escr_and_cccr)
{
	const struct name *names = all_names();

	for (int cpu = 0; cpu < 2; cpu++) {
		int thread = is_second_thread(cpu);

		run_on_cpu(cpu);
		for (const struct name *name = names; name->text; name++) {
			const struct hardware_event *event = name->event;
			struct programming seen;

			if (thread && !strcmp(event->name, "retired_mispred_branch_type"))
				continue;
			seen = observe(event_attr(PMU, name->text), name, cpu);
			ASSERT_EQ(1, seen.enabled_counters);
			EXPECT_EQ(event->first_counter + 2 * thread + seen.beside_leader,
				  seen.counter);
			EXPECT_EQ(event->select << 25 | name->mask << 9 | (thread ? 0x3 : 0xc),
				  seen.escr)
				TH_LOG("%s on CPU %d", name->text, cpu);
			EXPECT_EQ(1 << (26 + thread) | 3 << 16 | event->escr_select << 13 |
				  CCCR_ENABLE, seen.cccr)
				TH_LOG("%s on CPU %d", name->text, cpu);
		}
	}
}

TEST_UNLESS(no_model, a_umask_replaces_the_default_and_adds_to_a_named_bit)
{
	const struct name name = { hardware_event("branch_retired"), "branch_retired" };

	run_on_cpu(0);
	EXPECT_EQ(0x0c00060c, observe(attr_with("branch_retired", "umask=3"), &name, 0).escr);
	EXPECT_EQ(0x0c00180c, observe(attr_with("branch_retired", "umask=0"), &name, 0).escr);
	EXPECT_EQ(0x0c00140c, observe(attr_with("branch_retired.mmtm", "umask=2"), &name, 0).escr);
}

/* Found at run time, so that a cross compiler needs only the headers. */
#define LIBPFM(function) ((typeof(function) *)libpfm_symbol(#function))

static void *libpfm_symbol(const char *name)
{
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);
	void *symbol = library ? dlsym(library, name) : NULL;

	if (!symbol)
		errx(1, "%s", dlerror());
	return symbol;
}

static struct perf_event_attr libpfm_attr(const struct name *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	const char *event = name->event->name;
	char text[256];
	int error;

	sprintf(text, "%s", strcmp(event, "uop_type") ? event : "uops_type");
	for (int bit = 0; bit < 16; bit++)
		if (name->mask & 1 << bit)
			sprintf(strchr(text, '\0'), ":%s",
				strcmp(event, "mispred_branch_retired") ?
				bit_name(name->event, bit) : "bogus");

	error = LIBPFM(pfm_get_os_event_encoding)(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						  &request);
	if (error)
		errx(1, "libpfm4: %s: %s", text, LIBPFM(pfm_strerror)(error));
	return attr;
}

TEST_UNLESS(no_model, each_name_agrees_with_libpfm4)
{
	ASSERT_EQ(PFM_SUCCESS, LIBPFM(pfm_initialize)());
	run_on_cpu(0);
	for (const struct name *name = all_names(); name->text; name++) {
		struct programming ours = observe(event_attr(PMU, name->text), name, 0);
		struct perf_event_attr attr = libpfm_attr(name);
		struct programming theirs = observe(attr, name, 0);

		EXPECT_EQ(1, theirs.enabled_counters);
		EXPECT_EQ(theirs.counter, ours.counter);
		EXPECT_EQ(theirs.escr, ours.escr)
			TH_LOG("%s", name->text);
		EXPECT_EQ(theirs.cccr, ours.cccr)
			TH_LOG("%s", name->text);
		/* libpfm4's own mask and CCCR, in case the kernel has ignored them. */
		EXPECT_EQ(attr.config >> 32 & 0x1fffe00, ours.escr & 0x1fffe00);
		EXPECT_EQ(attr.config & 0x3ffffff, ours.cccr & 0x3ffffff);
	}
}

TEST_HARNESS_MAIN
