/* SPDX-License-Identifier: GPL-2.0 */
/* The MVP of a running microcontroller: one poll of all that its firmware has counted. */
#ifndef TOOLS_PROBE_MVP_WATCH_H
#define TOOLS_PROBE_MVP_WATCH_H

#include "probe/mvp-selectors.h"
#include "probe/mvp-shim.h"
#include "probe/mvp-totals.h"

struct mvp_watch {
	/* Set these two first. */
	const struct image *image;
	bool has_shim;

	struct openocd openocd;
	struct mvp_selectors selectors;
	struct mvp_totals totals;
	struct mvp_shim shim;

	/* private: */
	struct mvp_symbols symbols;
	bool tells_resets, was_reset;
};

/* Checks the ELF file, connects, and learns which events are counted. It writes nothing. */
int mvp_watch_open(struct mvp_watch *watch, const char *address);
/* The first poll is the baseline. After a failure, the counts are those of the poll before. */
int mvp_watch_poll(struct mvp_watch *watch);
/* Gives the firmware its own choice of events again, even after a failure. */
int mvp_watch_restore(struct mvp_watch *watch);

#endif
