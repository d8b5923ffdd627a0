// SPDX-License-Identifier: GPL-2.0
/* What the tool makes of sysfs, on a made-up one. */

#include "check.h"
#include "pmu/cpu.h"
#include "pmu/event.h"
#include "pmu/kinds.h"
#include "pmu/sysfs.h"

/* Two Linux cores, one firmware core of another type, and a PMU that only looks like one. */
static void make_sysfs(void)
{
	static const char * const files[][2] = {
		{ "a53_pmu_0/type", "10\n" }, { "a53_pmu_0/runs", "linux\n" },
		{ "a53_pmu_1/type", "11\n" }, { "a53_pmu_1/runs", "linux\n" },
		{ "a72_pmu_12/type", "12\n" }, { "a72_pmu_12/runs", "firmware\n" },
		{ "a72_pmu_12/format/event", "config:0-7,32-35\n" },
		{ "a72_pmu_12/events/a72_pc", "event=0x123\n" },
		{ "other_pmu_3/type", "13\n" },
		{ "a53_pmu_0/events/a53_pc", "config=1\n" },
		{ "a53_pmu_1/events/a53_pc", "config=1\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		write_text(files[i][0], files[i][1]);
	pmu_root = ".";
}

TEST(a_cores_pmu_is_known_by_its_runs_file)
{
	const struct cpu_pmu *pmu;

	make_sysfs();
	CHECK_EQ(cpu_pmus_find(&pmu), 3);
	CHECK(!cpu_pmu_choose(&pmu, ANY_CORE));
	CHECK(pmu->core == 12 && pmu->type == 12 && !strcmp(pmu->prefix, "a72_"));
	CHECK(!cpu_pmu_choose(&pmu, 1) && pmu->runs_linux);
	CHECK_FAILS(cpu_pmu_choose(&pmu, 3), "there is no a53_pmu_3");
}

TEST(among_linux_cores_the_default_is_the_only_one_that_counts)
{
	const struct cpu_pmu *pmu;

	make_sysfs();
	remove("a72_pmu_12/runs");
	CHECK_EQ(cpu_pmu_choose(&pmu, ANY_CORE), -EXIT_USAGE);
	write_text("a53_pmu_1/caps/counting", "1\n");
	CHECK(!cpu_pmu_choose(&pmu, ANY_CORE) && pmu->core == 1);
}

TEST(names_without_a_pmu_go_to_the_chosen_core)
{
	static const char * const lists[][2] = {
		{ "a72_pc:h", "a72_pmu_12/a72_pc/h" },
		{ "{A72_PC,a72_x/period=5/k}:S",
		  "{a72_pmu_12/A72_PC/,a72_pmu_12/a72_x,period=5/k}:S" },
		{ "cycles,a72_pmu_1/a72_pc/", "cycles,a72_pmu_1/a72_pc/" },
	};
	const struct cpu_pmu *pmu;

	make_sysfs();
	CHECK(!cpu_pmu_choose(&pmu, 12));
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		__autofree char *aimed = cpu_pmu_aim_events(pmu, lists[i][0]);

		CHECK(!strcmp(aimed, lists[i][1]));
	}
}

TEST(events_are_parsed_as_perf_spells_them)
{
	struct perf_event_attr attr = {};

	make_sysfs();
	CHECK(!event_parse(&attr, "A72_PC:u"));
	CHECK(attr.type == 12 && attr.config == 0x100000023 && attr.exclude_kernel);
	CHECK(!event_parse(&attr, "a72_pmu_12/event=16,config1=0x5/k"));
	CHECK(attr.config == 16 && attr.config1 == 5 && attr.exclude_user);
	CHECK(!event_parse(&attr, "LLC-store-misses") && attr.config == 0x10102);

	CHECK_FAILS(event_parse(&attr, "a53_pc"), "several PMUs");
	CHECK_FAILS(event_parse(&attr, "a72_pmu_12/event=0x1000/"), "no value for the term");
	CHECK_FAILS(event_parse(&attr, "a72_pmu_12/umask=1/"), "no event or term");
	CHECK_FAILS(event_parse(&attr, "a72_pmu_12/event=1"), "closing /");
	CHECK_FAILS(event_parse(&attr, "absent/event=1/"), "no PMU 'absent'");
}

TEST(only_the_drivers_messages_are_repeated)
{
	CHECK(is_pmu_message("a72_pmu_12: text") && is_pmu_message("mvp_0: text"));
	CHECK(is_pmu_message("region: text"));
	CHECK(!is_pmu_message("usb 1-1: a53_pmu_3: text") && !is_pmu_message("region 5 is free"));
}
