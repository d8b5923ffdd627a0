/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the memory that the device tree sets aside for a core's firmware, and no other. */
#ifndef TOOLS_FIRMWARE_MEMORY_H
#define TOOLS_FIRMWARE_MEMORY_H

#include "pmu/cpu.h"

/* @address is physical. @cached says whether to read through Linux's caches. */
int memory_read(const struct cpu_pmu *pmu, bool cached, __u64 address, void *to, size_t size);

#endif
