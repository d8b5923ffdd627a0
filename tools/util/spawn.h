/* SPDX-License-Identifier: GPL-2.0 */
/* Running stock perf, with no shell in between. */
#ifndef TOOLS_UTIL_SPAWN_H
#define TOOLS_UTIL_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

struct perf_run {
	char **argv;
	size_t argc;
	pid_t pid;
};

void perf_add(struct perf_run *perf, const char *arg);
/* @args ends in NULL. */
void perf_add_all(struct perf_run *perf, char * const *args);
/* @input becomes perf's standard input. */
int perf_start(struct perf_run *perf, int input);
bool perf_has_ended(const struct perf_run *perf);
int perf_wait(struct perf_run *perf);

#endif
