/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the libraries that a program was linked with from those that it can unload. */
#ifndef TOOLS_SYSTEM_LINKAGE_H
#define TOOLS_SYSTEM_LINKAGE_H

#include "system/proc.h"

/*
 * Sets @is_linked for each of a process's mappings that is of the program at @code_start, or of
 * a library that this needs, directly or not. A file that cannot be read needs none.
 */
void linkage_find(bool *is_linked, const struct proc_mapping *mappings, size_t count,
		  __u64 code_start, __u32 tid);

#endif
