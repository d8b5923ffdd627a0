/* SPDX-License-Identifier: GPL-2.0 */
/* A timeline in Chrome's Trace Event Format. */
#ifndef TOOLS_CMD_TIMELINE_JSON_H
#define TOOLS_CMD_TIMELINE_JSON_H

#include <stdio.h>

#include "analysis/timeline.h"

/* A failed write shows only in the stream. */
int timeline_write_json(FILE *to, struct profile *profile, const struct readings *readings,
			const struct time_spans *spans);

#endif
