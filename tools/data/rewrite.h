/* SPDX-License-Identifier: GPL-2.0 */
/* Changing, in place, what a perf.data file says about a process. */
#ifndef TOOLS_DATA_REWRITE_H
#define TOOLS_DATA_REWRITE_H

#include "data/file.h"

/*
 * Puts @records before the samples, and removes the COMM, MMAP and MMAP2 records that
 * @pid had. If this fails or is killed, the file is still a recording with every sample.
 */
int file_replace_process(struct data_file *file, __u32 pid, const void *records, size_t size);

#endif
