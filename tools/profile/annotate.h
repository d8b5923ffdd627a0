/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf names a sample only through a mapping in the sample's process. No real process
 * could map firmware at 0 or at a kernel address, so these records are made up.
 */
#ifndef TOOLS_PROFILE_ANNOTATE_H
#define TOOLS_PROFILE_ANNOTATE_H

#include "data/file.h"
#include "data/make.h"
#include "data/make.h"
#include "firmware/imageset.h"
#include "tasks/threads.h"

/*
 * Changes the file so that @pid has the images mapped from the start, and has the
 * @threads, and nothing else. Keep the images first.
 * Bit N of @left_out stands for image N.
 */
int annotate_recording(struct data_file *file, const struct imageset *images, __u64 left_out,
		       __u32 pid, const struct threads *threads);
/* Makes only the records that map the images. */
int annotate_mappings(const struct maker *maker, const struct imageset *images, __u64 left_out,
		      __u32 pid);
/* Adds Linux's @modules, as if they had been loaded from the start. */
int annotate_modules(struct data_file *file, const struct mapping *modules, size_t count);

#endif
