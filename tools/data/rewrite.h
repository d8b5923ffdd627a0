/* SPDX-License-Identifier: GPL-2.0 */
/* Adding records to a perf.data file. */
#ifndef TOOLS_DATA_REWRITE_H
#define TOOLS_DATA_REWRITE_H

#include "data/file.h"

/* Replaces the file with one that starts with @records. If that fails, it is left as it was. */
int file_prepend(const struct data_file *file, const void *records, size_t size);

#endif
