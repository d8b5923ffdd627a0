/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping a copy of a recording's ELF file beside it. The recording names the copy by
 * its path from there, so that perf finds it on any machine.
 */
#ifndef TOOLS_FIRMWARE_KEEP_H
#define TOOLS_FIRMWARE_KEEP_H

#include "firmware/image.h"

/* Sets @image->kept_as, and gives the image a build ID if it has none. */
int image_keep(struct image *image, const char *folder);

#endif
