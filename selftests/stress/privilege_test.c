// SPDX-License-Identifier: GPL-2.0
/* An ordinary user gets no more from our PMUs than from perf's own clock, at any level. */

#include <kselftest_harness.h>

#include "stress.h"

#define NOBODY		65534
#define PARANOIA	"/proc/sys/kernel/perf_event_paranoid"

enum { ON_CPU = 1, USER_ONLY = 2, SHAPES = 4 };

static bool can_open(struct perf_event_attr attr, int shape)
{
	int fd;

	attr.exclude_kernel = !!(shape & USER_ONLY);
	fd = shape & ON_CPU ? event_open(attr, -1) : event_open_on(attr, 0, -1, -1);
	close(fd);
	return fd >= 0;
}

/* Leaving root's effective ID clears the effective capabilities. */
static bool nobody_can_open(struct perf_event_attr attr, int shape)
{
	bool opened = !seteuid(NOBODY) && can_open(attr, shape);

	return !seteuid(0) && opened;
}

TEST(an_unprivileged_user_at_each_level)
{
	static const char * const levels[] = { "-1", "0", "1", "3", "2" };
	const struct perf_event_attr clock = { .size = sizeof(clock), .type = PERF_TYPE_SOFTWARE };

	for_each_pmu() {
		struct perf_event_attr attr = usual_attr(pmu);
		int shapes = 0;

		prepare_pmu(pmu);
		for (int shape = 0; shape < SHAPES; shape++) {
			if (!can_open(attr, shape))
				continue;
			shapes++;
			for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
				bool allowed;

				ASSERT_EQ(0, write_file(PARANOIA, levels[i]));
				allowed = nobody_can_open(clock, shape);
				/* The first level allows everything. */
				ASSERT_TRUE(allowed || i);
				allowed &= !pmu->privileged;
				EXPECT_EQ(allowed, nobody_can_open(attr, shape))
					TH_LOG("%s, shape %d, at %s", pmu->name, shape, levels[i]);
			}
		}
		EXPECT_GT(shapes, 0);
	}
	release_pmus();
}

TEST_HARNESS_MAIN
