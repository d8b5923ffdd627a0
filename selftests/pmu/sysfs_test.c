// SPDX-License-Identifier: GPL-2.0
/* What holds for every PMU of ours in this guest, whatever its driver. */

#include <dirent.h>
#include <glob.h>
#include <regex.h>

#include <kselftest_harness.h>

#include "../region/define.h"

/* build.mk takes the names from lib/pmus. */
#define OUR_PMUS PMU_FOLDER "/{" PMU_NAMES "}"

#define for_each_path(path, found) \
	for (char **next = (found).gl_pathv; ((path) = *next); next++)

static bool matches(const char *text, const char *pattern)
{
	regex_t compiled;
	bool matched;

	if (!text || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	matched = !regexec(&compiled, text, 0, NULL, 0);
	regfree(&compiled);
	return matched;
}

/* Splits a path under PMU_FOLDER. Return: the PMU's name. */
static char *split(char *path, char **file)
{
	*file = path + sizeof(PMU_FOLDER);
	return strsep(file, "/");
}

static int open_as_perf_would(const char *pmu, struct perf_event_attr attr, int leader)
{
	return pmu_file(pmu, "cpumask") ? event_open(attr, leader) :
					  event_open_on(attr, 0, -1, leader);
}

/* Return: the leader without which the event @name is refused, or -1. */
static int open_leader(const char *pmu, const char *name)
{
	if (!matches(name, "^front_end_event"))
		return -1;
	return open_as_perf_would(pmu, event_attr(pmu, "uop_type"), -1);
}

/* A region event needs a region, and a source before it. The SH-4 has no such PMU. */
static void complete(const char *pmu, struct perf_event_attr *attr)
{
#ifndef __sh__
	if (strcmp(pmu, "region"))
		return;
	attr->config |= region_attr(region_define_usual(), 0).config;
	open_on_self(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK), -1);
#endif
}

TEST(every_event_parses_and_opens)
{
	char *path, *file;
	glob_t found;

	ASSERT_EQ(0, glob(OUR_PMUS "/events/*", GLOB_BRACE, NULL, &found));
	for_each_path(path, found) {
		const char *pmu = split(path, &file), *name = basename(file);
		struct perf_event_attr attr;
		int leader, fd;

		EXPECT_TRUE(matches(name, "^[a-z0-9_.-]+$"))
			TH_LOG("%s/%s", pmu, file);
		if (matches(name, "[.](unit|scale)$"))
			continue;
		ASSERT_TRUE(matches(pmu_file(pmu, file), "^([a-z0-9_]+(=(0x)?[0-9a-f]+)?,?)+$"))
			TH_LOG("%s/%s", pmu, file);

		attr = event_attr(pmu, name);
		complete(pmu, &attr);
		leader = open_leader(pmu, name);
		fd = open_as_perf_would(pmu, attr, leader);
		ASSERT_GE(fd, 0)
			TH_LOG("%s/%s: %s", pmu, file, strerror(-fd));
		event_enable(fd);
		event_read(fd);
		close(fd);
		close(leader);
	}
}

TEST(every_format_term_parses)
{
	char *path, *file;
	glob_t found;

	ASSERT_EQ(0, glob(OUR_PMUS "/format/*", GLOB_BRACE, NULL, &found));
	for_each_path(path, found) {
		const char *pmu = split(path, &file);

		EXPECT_TRUE(matches(pmu_file(pmu, file), "^config[12]?:[0-9]+(-[0-9]+)?$"))
			TH_LOG("%s/%s", pmu, file);
	}
}

TEST(a_stray_config_bit_is_refused_with_its_cause)
{
	glob_t found;
	char *path;

	ASSERT_EQ(0, glob(OUR_PMUS, GLOB_BRACE, NULL, &found));
	for_each_path(path, found) {
		const char *pmu = basename(path);
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = atoi(pmu_file(pmu, "type")),
			.config2 = 1ULL << 31,
		};

		log_mark();
		EXPECT_EQ(-EINVAL, open_as_perf_would(pmu, attr, -1));
		EXPECT_TRUE(log_has("config bits"));
		/* perf would take it for a core PMU. */
		EXPECT_EQ(NULL, pmu_file(pmu, "cpus"));
	}
}

TEST_HARNESS_MAIN
