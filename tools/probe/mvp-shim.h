/* SPDX-License-Identifier: GPL-2.0 */
/* The counts by function and by layer that share/extpmu-mvp.c keeps in the firmware. */
#ifndef TOOLS_PROBE_MVP_SHIM_H
#define TOOLS_PROBE_MVP_SHIM_H

#include "probe/mvp-symbols.h"
#include "share/extpmu-mvp.h"

struct mvp_shim {
	/* private: */
	const struct image *image;
	__u32 state_address, totals_address;
	struct shim_table {
		__u32 address;
		size_t size;
		/* The latest reading, and what has become of all of them. */
		struct extpmu_mvp_row *read;
		struct shim_row *rows;
	} tables[EXTPMU_MVP_TABLES];
	struct extpmu_mvp_state state, last_state;
	/* What the current rows have yet to be given, if that is known. */
	__u32 pending[MVP_COUNTERS];
	bool has_baseline;
	/* The state's @falls, once the shim has noticed all those from before the baseline. */
	__u32 earlier_falls;
};

struct mvp_share {
	/* A function's name, a layer's number, or a remark in brackets. */
	char *name;
	__u64 counts[MVP_COUNTERS];
};

/* Fails if the firmware was built without the shim. */
int mvp_shim_find(struct mvp_shim *shim, const struct image *image,
		  const struct mvp_symbols *symbols);
int mvp_shim_read(struct mvp_shim *shim, struct openocd *openocd);
/* Fails if the reading shows that the shim's counts are wrong. Otherwise it may be added. */
int mvp_shim_check(const struct mvp_shim *shim);
void mvp_shim_add(struct mvp_shim *shim);
/*
 * Takes what @table has gained since the last call, for mvp_shares_free(): the functions with
 * the largest first, or the layers in order. Return: how many, or an error if some are unknown.
 */
int mvp_shim_take(struct mvp_shim *shim, unsigned int table, struct mvp_share **shares);
void mvp_shares_free(struct mvp_share *shares, size_t count);

#endif
