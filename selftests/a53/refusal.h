/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of what the driver refuses. Call log_mark() first. */
#ifndef SELFTESTS_A53_REFUSAL_H
#define SELFTESTS_A53_REFUSAL_H

#include <kselftest_harness.h>

#include "rig.h"

static void expect_refusal(struct __test_metadata *_metadata, int result, int error,
			   const char *cause)
{
	EXPECT_EQ(-error, result)
		TH_LOG("%s", cause);
	EXPECT_TRUE(log_has(cause))
		TH_LOG("%s", cause);
	log_mark();
}

#define EXPECT_REFUSED(attr, error, cause) \
	expect_refusal(_metadata, event_open(attr, -1), error, cause)

#endif
