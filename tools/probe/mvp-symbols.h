/* SPDX-License-Identifier: GPL-2.0 */
/* Where the MVP driver of Silicon Labs' SDK keeps its state, and whether the chip runs that ELF. */
#ifndef TOOLS_PROBE_MVP_SYMBOLS_H
#define TOOLS_PROBE_MVP_SYMBOLS_H

#include "firmware/image.h"
#include "probe/openocd.h"

#define MVP_COUNTERS 2

/* Addresses. All but the first are 0 if this version or build of the driver lacks them. */
struct mvp_symbols {
	/* A word for each counter, to which the interrupt handler adds each program's count. */
	__u32 totals;
	/* The copy of CFG from which the driver sets it when it turns the MVP on. */
	__u32 saved_cfg;
	/* A byte. */
	__u32 is_enabled;
	__u32 program_count;
};

int mvp_symbols_find(struct mvp_symbols *symbols, const struct image *image);
/* Compares samples of the code with the chip's flash, and fails if the ELF is stale. */
int mvp_symbols_verify(const struct image *image, struct openocd *openocd);

#endif
