/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_MVP_H
#define TOOLS_MVP_H

#include "cmd/stat-job.h"

#define MVP_PMUS PMU_FOLDER "/mvp_*"

/* extpmu stat --mvp. Return: the exit status. */
int mvp_stat(const struct stat_options *options);

/* Prints a line for each MVP, and stores how many there are. Return: whether all are usable. */
bool mvp_status(size_t *count);

#endif
