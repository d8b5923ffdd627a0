/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a recording proves that a limit was kept, or that it was broken. */
#ifndef TOOLS_ANALYSIS_VERDICT_H
#define TOOLS_ANALYSIS_VERDICT_H

#include "analysis/lateness.h"
#include "analysis/passes.h"

/* These are also exit statuses. */
enum outcome { WITHIN_LIMIT = 0, OVER_LIMIT = 1, CANNOT_TELL = 3 };

struct verdict {
	enum outcome outcome;
	/* The caller frees it. */
	char *reason;
};

struct verdict verdict_on_length(const struct passes *passes, __u64 limit_ns);
struct verdict verdict_on_lateness(const struct lateness *lateness, __u64 limit_ns);

#endif
