/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a recording that perf's --time option picks. */
#ifndef TOOLS_UTIL_SPANS_H
#define TOOLS_UTIL_SPANS_H

#include <linux/types.h>
#include <stddef.h>

/* In ns. Both ends belong to it. */
struct time_span {
	__u64 from, to;
};

struct time_spans {
	/* In the order of time, and apart from each other. The caller frees it in any case. */
	struct time_span *list;
	size_t count;
};

/*
 * Takes "START,STOP" in seconds, of which either may be left out, with spaces between
 * several. Or else shares of the @whole: "10%/2" or "0%-10%", with commas between several.
 */
int spans_parse(struct time_spans *spans, const char *text, struct time_span whole);

#endif
