/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which events an EFR32's MVP counts. The two selectors are fields of its register CFG, or,
 * while the firmware has turned the MVP off, of the driver's saved copy. The firmware can do
 * that at any moment, so a write may be lost, and is repeated until it reads back.
 */
#ifndef TOOLS_PROBE_MVP_SELECTORS_H
#define TOOLS_PROBE_MVP_SELECTORS_H

#include "probe/mvp-symbols.h"

struct mvp_selectors {
	/* The firmware's choice, as numbers of events. */
	unsigned int original[MVP_COUNTERS];
	/* Ours, which is the same until we make one. */
	unsigned int wanted[MVP_COUNTERS];
	/* By the last reading: whether the wanted events were selected, and no program ran. */
	bool in_place, idle;
	/* Whether we have ever changed them. */
	bool written;

	/* private: */
	struct openocd *openocd;
	const struct mvp_symbols *symbols;
	const struct mvp_chip *chip;
	__u32 clocks, registers, first_saved_cfg;
	/* The last reading, and its address, which is 0 if there was none to be had. */
	__u32 cfg, address;
	/* While a change is under way, a selector may still hold this. */
	unsigned int confirmed[MVP_COUNTERS];
	unsigned int writes_in_vain;
};

int mvp_selectors_open(struct mvp_selectors *selectors, struct openocd *openocd,
		       const struct mvp_symbols *symbols);
int mvp_selectors_read(struct mvp_selectors *selectors);
/* Fails if the reading shows that the firmware has made another choice. */
int mvp_selectors_check(struct mvp_selectors *selectors);
/* Call it just after a reading, and again after each one, until they are in place. */
int mvp_selectors_choose(struct mvp_selectors *selectors, unsigned int first, unsigned int second);
/* Does all that, until they are. */
int mvp_selectors_settle(struct mvp_selectors *selectors, unsigned int first, unsigned int second);
/* Puts back each selector that still holds our choice. */
int mvp_selectors_restore(struct mvp_selectors *selectors);

#endif
