/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf names a sample only through a mapping in the sample's process. No real process
 * could map firmware at 0 or at a kernel address, so these records are made up.
 */
#ifndef TOOLS_PROFILE_ANNOTATE_H
#define TOOLS_PROFILE_ANNOTATE_H

#include "data/file.h"
#include "firmware/imageset.h"

/* Rewrites the file so that @pid has every image mapped from the start. Keep them first. */
int annotate_recording(const struct data_file *file, const struct imageset *images, __u32 pid);

#endif
