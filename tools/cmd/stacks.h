/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands say and do about --stacks. */
#ifndef TOOLS_CMD_STACKS_H
#define TOOLS_CMD_STACKS_H

#include "profile/chains.h"

/* @text is the option's value, or NULL. These two exit on bad usage. */
struct stack_limits stacks_option(const char *text);
void check_stack_images(const struct imageset *images);

void announce_halts(const struct cpu_pmu *pmu);
/* Call it once the event has stopped. */
void report_halts(const struct cpu_pmu *pmu);
void explain_cuts(const struct chain_tally *tally, const struct imageset *images);
/*
 * Gives the samples their call chains. Do this after add_names(), and last: afterwards,
 * @file is good only for file_close(). Return: false, after a message, if that failed.
 */
bool finish_stacks(const struct data_file *file, const struct imageset *images, __u32 pid);

#endif
