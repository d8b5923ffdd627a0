/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Following Linux's processes from outside. perf learns of them from events on every CPU,
 * which interrupt an isolated one. This looks in /proc instead, and so learns of a change
 * only afterwards. A sample therefore gets a name only if a look before it and a look after
 * it agree.
 */
#ifndef TOOLS_SYSTEM_PROCESSES_H
#define TOOLS_SYSTEM_PROCESSES_H

#include <time.h>

#include "data/make.h"

/* What is sure of one sample. The pointers last until the next call, and may be NULL. */
struct sighting {
	/* As the thread has set it, so not safe to print. */
	const char *thread;
	const struct mapping *mapping;
	/* No other mapping, of any process, has had this number. */
	__u64 serial;
};

struct processes;

/* Takes a first look at every process. The samples' times will be of @clock. */
struct processes *processes_open(clockid_t clock);
/* For a sample of Linux that was taken a moment ago. It looks again, if it has not since. */
struct sighting processes_find(struct processes *processes, const struct sample *sample);
/* Return: NULL if this user may not see where the kernel is. */
const struct mapping *processes_kernel(const struct processes *processes);
/* Return: a module that the last look found, or no mapping if there are fewer. */
struct sighting processes_module(const struct processes *processes, size_t number);
void processes_close(struct processes *processes);

#endif
