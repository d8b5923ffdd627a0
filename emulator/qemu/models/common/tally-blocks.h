/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For a model that has to see where each block of generated code starts. */
#ifndef EXTPMU_TALLY_BLOCKS_H
#define EXTPMU_TALLY_BLOCKS_H

#include "hw/core/cpu.h"

/* Every CPU calls @watcher before each block, without the BQL. NULL ends that. */
void tally_watch_blocks(void (*watcher)(struct CPUState *cpu));

#endif
