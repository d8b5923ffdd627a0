/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording, ours or perf record's, says of Linux's threads and their programs. */
#ifndef TOOLS_SYSTEM_HISTORY_H
#define TOOLS_SYSTEM_HISTORY_H

#include "data/file.h"
#include "system/processes.h"

struct history;

/* Close it even after a failure. */
int history_read(struct history **history, const struct data_file *file);
/* The pointers last as long as the history. A thread's name is safe to print, and unique. */
struct sighting history_find(struct history *history, const struct sample *sample);
/* Return: NULL if the recording does not say where the kernel was. */
const struct mapping *history_kernel(const struct history *history);
void history_close(struct history *history);

#endif
