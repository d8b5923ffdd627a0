/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu where prints of a core that gave samples. */
#ifndef TOOLS_CMD_WHERE_VIEW_H
#define TOOLS_CMD_WHERE_VIEW_H

#include "live/report.h"

void print_whereabouts(int core, const struct report *report, struct atlas *atlas);

#endif
