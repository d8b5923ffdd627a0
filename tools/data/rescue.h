/* SPDX-License-Identifier: GPL-2.0 */
/* Finishing a perf.data file that perf could not, so that perf reads it. */
#ifndef TOOLS_DATA_RESCUE_H
#define TOOLS_DATA_RESCUE_H

#include "data/file.h"

/* Also true of a file whose rescue stopped half way. */
bool file_needs_rescue(const struct data_file *file);
/*
 * Keeps every whole record, and adds the features that perf needs: the machine's
 * architecture, as uname gives it, and the names that @file has for its PMUs' events.
 */
int file_rescue(struct data_file *file, const char *arch);

#endif
