/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping a copy of a recording's ELF files beside it. The recording names each copy by
 * its path from there, so that perf finds it on any machine.
 */
#ifndef TOOLS_FIRMWARE_KEEP_H
#define TOOLS_FIRMWARE_KEEP_H

#include "firmware/imageset.h"

/* Sets the @copies of every image. */
int imageset_keep(struct imageset *set, const char *folder);
/* Return: the path of the main copy that goes with the copy at @path. The caller frees it. */
char *keep_main_copy(const char *path);

#endif
