/* SPDX-License-Identifier: GPL-2.0 */
/* Taking the samples ourselves: from the rings to the file, or with --last to memory first. */
#ifndef TOOLS_CMD_RECORD_CAPTURE_H
#define TOOLS_CMD_RECORD_CAPTURE_H

#include "cmd/record-events.h"
#include "cmd/record-stop.h"
#include "data/recent.h"
#include "system/narrator.h"
#include "util/command.h"

struct capture {
	/* The caller parses them. */
	struct record_events events;
	struct triggers triggers;
	/* Afterwards, it knows the programs that had samples. */
	struct narrator narrator;

	/* private: */
	const struct recording *recording;
	struct writer writer;
	struct recent recent;
	/* Where the records go, which is one of those two. */
	struct maker sink;
	/* The time of the latest sample, now and at the end of the last round. */
	__u64 latest, latest_in_round;
	/* When the rings were last drained, and the end of the last loss. */
	__u64 drained, lost_until;
};

/* Refuses what cannot work, and opens the events. It writes nothing. */
int capture_prepare(struct capture *capture, const struct recording *recording);
/* Samples, and runs @command, until something stops it. Call capture_finish() in any case. */
int capture_run(struct capture *capture, struct command *command);
/* Completes the file, or with --last writes it. After an error, some may be left to rescue. */
int capture_finish(struct capture *capture);

#endif
