/* SPDX-License-Identifier: GPL-2.0 */
/* What record and symbolize say and do about sampling above 100 kHz. */
#ifndef TOOLS_CMD_BATCHES_H
#define TOOLS_CMD_BATCHES_H

#include "data/file.h"
#include "pmu/cpu.h"

void announce_batches(const struct cpu_pmu *pmu);
/*
 * Gives each sample in a batch a record of its own, and reports the rate that was reached.
 * Do this last: afterwards, @file is good only for file_close().
 * Return: false, after a message, if the batches are still packed.
 */
bool finish_batches(const struct data_file *file);

#endif
