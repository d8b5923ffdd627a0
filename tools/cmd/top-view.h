/* SPDX-License-Identifier: GPL-2.0 */
/* The text of one report of extpmu top. */
#ifndef TOOLS_CMD_TOP_VIEW_H
#define TOOLS_CMD_TOP_VIEW_H

#include "live/report.h"

struct top_view {
	int core;
	struct report report;
	/* Since the start. */
	__u64 lost;
	/* When the core last came up, as monotonic_ns() gives it. 0 if it has not. */
	__s64 restarted_ns;
};

/* Return: at most about @rows lines, which the caller frees. */
char *top_view_text(const struct top_view *view, size_t rows);

#endif
