/* SPDX-License-Identifier: GPL-2.0 */
/* perf names an address only from an ELF file. So a mark in a call chain gets one of its own. */
#ifndef TOOLS_FIRMWARE_MARK_H
#define TOOLS_FIRMWARE_MARK_H

#include "firmware/imageset.h"

#define CUT_NAME "[cut]"

/* Adds an image whose only function, at @address, is CUT_NAME. */
int imageset_add_cut_mark(struct imageset *set, __u64 address);

#endif
