// SPDX-License-Identifier: GPL-2.0
/* What runs after the stress. */

#include <kselftest_harness.h>

#include "stress.h"

TEST(a_known_count_is_still_exact)
{
	for_each_pmu() {
		prepare_pmu(pmu);
		EXPECT_EQ(777, pmu->count(777))
			TH_LOG("%s", pmu->name);
	}
}

TEST_HARNESS_MAIN
