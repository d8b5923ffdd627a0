/* SPDX-License-Identifier: GPL-2.0 */
/* What record and symbolize share: from ELF files and a recording to a recording with names. */
#ifndef TOOLS_CMD_NAMES_H
#define TOOLS_CMD_NAMES_H

#include "profile/census.h"
#include "system/narrator.h"
#include "tasks/threads.h"

/* Adds the value of an --elf option, or exits. */
void add_image(struct imageset *images, const char *option);
/*
 * Finishes a file that perf could not, and says so.
 * @pmu is the one that was recorded, or NULL if this machine may not have it.
 */
int rescue_if_needed(struct data_file *file, const struct cpu_pmu *pmu);
/* Warns of samples that are in no function. Return: false if there are no others. */
bool check_fit(const struct census *census);
/* Gives perf's cache the copies that are kept in @folder, so that it finds them anywhere. */
void cache_images(const char *folder, const struct imageset *images, __u64 left_out);
/* Replaces the names of @pid. Keep the images first. Bit N of @left_out stands for image N. */
int add_names(struct data_file *file, const struct imageset *images, __u64 left_out, __u32 pid,
	      const struct threads *threads);
/* Gives perf's cache the programs and the kernel that had samples, as perf record would. */
void cache_linux_names(const struct narrator *narrator);

#endif
