/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu stat --mvp --openocd: the MVP of a microcontroller, through a debug probe. */
#ifndef TOOLS_CMD_STAT_OPENOCD_H
#define TOOLS_CMD_STAT_OPENOCD_H

#include "cmd/stat-job.h"

/* Return: the Hz that the text of --clock stands for. It exits on bad usage. */
double clock_option(const char *text);
/* Return: the exit status. */
int openocd_stat(const struct stat_options *options);

#endif
