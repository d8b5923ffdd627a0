/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu stat for a core. */
#ifndef TOOLS_CMD_STAT_CORE_H
#define TOOLS_CMD_STAT_CORE_H

#include "cmd/stat-job.h"

/* Return: the exit status. */
int core_stat(const struct stat_options *options);

#endif
