/* SPDX-License-Identifier: GPL-2.0 */
/* What no manual says of a core: the cost of sampling it, and what it does in WFI. */
#ifndef TOOLS_SELFTEST_SILICON_H
#define TOOLS_SELFTEST_SILICON_H

#include "selftest/bench.h"
#include "selftest/report.h"

/* Return: whether the figures can stand for the other cores of that kind. */
bool measure_silicon(struct report *report, const struct bench *bench);
void skip_silicon(struct report *report, const char *reason);

#endif
