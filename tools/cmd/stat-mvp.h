/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu stat --mvp: all 15 events from two counters, and what they say. */
#ifndef TOOLS_CMD_STAT_MVP_H
#define TOOLS_CMD_STAT_MVP_H

#include "cmd/stat-job.h"

/* Return: the exit status. */
int mvp_stat(const struct stat_options *options);

#endif
