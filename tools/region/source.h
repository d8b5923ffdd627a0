/* SPDX-License-Identifier: GPL-2.0 */
/* What to count in a pass: an event as perf names it, or an item as Renesas CS+ does. */
#ifndef TOOLS_REGION_SOURCE_H
#define TOOLS_REGION_SOURCE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_SOURCE_EVENTS 3
/* Elapsed time, which the driver reads by itself. */
#define WALL_TIME "wall-time"

struct source {
	const char *name;
	/* NULL for a plain count. */
	const char *unit;
	/* The first event, with each of the others added or subtracted. Wall time has none. */
	struct perf_event_attr events[MAX_SOURCE_EVENTS];
	size_t event_count;
	bool subtracts;
};

/* Takes the first event off a list such as perf's -e. After the last, @list is NULL. */
int source_from_events(struct source *source, char **list);
void source_from_wall_time(struct source *source);
int source_from_item(struct source *source, const char *text, bool user_only);

#endif
