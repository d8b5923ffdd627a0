/* SPDX-License-Identifier: GPL-2.0 */
/* From polls of the driver's two 32-bit totals to 64-bit counts. */
#ifndef TOOLS_PROBE_MVP_TOTALS_H
#define TOOLS_PROBE_MVP_TOTALS_H

#include "probe/mvp-symbols.h"

struct mvp_reading {
	/* The words were read between these two times. */
	__s64 before_ns, after_ns;
	__u32 words[MVP_COUNTERS], programs;
	/* A program ended meanwhile, and may be in only one of the words. */
	bool moved;
};

struct mvp_totals {
	/* Set these two first. The MVP's rate may be 0, or else can only relax the checks. */
	double clock_hz;
	/* Whether counter 0 has an event that every program adds to. */
	bool counts_run;

	/* From the first reading to the last. */
	__u64 counts[MVP_COUNTERS];
	struct mvp_reading last;

	/* private: */
	bool is_still;
	__u32 programs_when_still;
};

int mvp_totals_read(struct mvp_reading *reading, struct openocd *openocd,
		    const struct mvp_symbols *symbols);
/* Fails, and adds nothing, if counting alone cannot have led to the @reading. */
int mvp_totals_add(struct mvp_totals *totals, const struct mvp_reading *reading);

#endif
