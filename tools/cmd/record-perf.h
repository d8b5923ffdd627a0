/* SPDX-License-Identifier: GPL-2.0 */
/* Leaving a recording to perf record, for the options and events that only it has. */
#ifndef TOOLS_CMD_RECORD_PERF_H
#define TOOLS_CMD_RECORD_PERF_H

#include "cmd/recording.h"
#include "util/command.h"

/* Runs @command meanwhile. After an error, there may still be a recording. */
int record_with_perf(const struct recording *recording, struct command *command);

#endif
