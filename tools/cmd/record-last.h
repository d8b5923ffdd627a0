/* SPDX-License-Identifier: GPL-2.0 */
/* --last: how much to hold in memory, and which part of that to write. */
#ifndef TOOLS_CMD_RECORD_LAST_H
#define TOOLS_CMD_RECORD_LAST_H

#include "cmd/recording.h"
#include "data/recent.h"
#include "data/writer.h"
#include "util/clock.h"

/* Linux's names are repeated this often, and records are held for that much longer. */
#define LAST_REPEAT_NS (100 * NS_PER_MS)

/*
 * Refuses a time that needs too much memory, and an output that could not be written.
 * @delay_ns is for how long a trigger may follow its moment.
 */
int last_prepare(struct recent *recent, const struct recording *recording, __u64 delay_ns,
		 double bytes_per_second);
/* In both, --last counts back from @moment. */
void last_drop_unneeded(struct recent *recent, const struct recording *recording, __u64 moment);
int last_write(struct writer *writer, struct recent *recent, const struct recording *recording,
	       __u64 moment);

#endif
