/* SPDX-License-Identifier: GPL-2.0 */
/* What --by-function adds to the report of extpmu stat --mvp. */
#ifndef TOOLS_CMD_MVP_SHARES_H
#define TOOLS_CMD_MVP_SHARES_H

#include "probe/mvp-shim.h"
#include "util/output.h"

/*
 * Prints what the @shim has counted since the last call. The @events are indexes of mvp_events.
 * Return: an error if it had to leave the functions out.
 */
int mvp_shares_print(struct mvp_shim *shim, const char *mvp, const size_t events[MVP_COUNTERS],
		     const struct fields *fields);

#endif
