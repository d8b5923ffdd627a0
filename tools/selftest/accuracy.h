/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a core's samples and counts agree with a loop that is known. */
#ifndef TOOLS_SELFTEST_ACCURACY_H
#define TOOLS_SELFTEST_ACCURACY_H

#include "selftest/bench.h"
#include "selftest/report.h"

void check_accuracy(struct report *report, const struct bench *bench);
void skip_accuracy(struct report *report, const char *reason);

#endif
