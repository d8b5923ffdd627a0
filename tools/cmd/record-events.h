/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events of a recording, and their rings. They are opened on each PMU's reader alone,
 * and for no task: either of the other ways would interrupt isolated CPUs.
 */
#ifndef TOOLS_CMD_RECORD_EVENTS_H
#define TOOLS_CMD_RECORD_EVENTS_H

#include "cmd/recording.h"
#include "data/ring.h"
#include "data/writer.h"
#include "pmu/event-list.h"

struct open_event {
	int fd;
	/* Only the first event of each PMU has one, which the others share. */
	struct ring ring;
	/* How many lost samples events_take_lost() has given so far. */
	__u64 lost;
};

struct record_events {
	/* The three arrays run in step. */
	struct event_list list;
	struct written_event *written;
	struct open_event *open;
	/* It can be read when a ring is half full. */
	int poller;
};

/* Fails, with the reason, if an event is one for perf alone. */
int events_parse(struct record_events *events, const struct recording *recording);
/* Refuses a bare name that is for another kind of core than the chosen one. */
int events_check_kind(const struct recording *recording);
/* Applies the options, and the recording's reads. */
int events_configure(struct record_events *events, const struct recording *recording);
/* They start disabled. */
int events_open(struct record_events *events, const struct recording *recording);
void events_enable(const struct record_events *events, bool enable);
int events_drain(struct record_events *events, record_fn *take, void *context);
/* Return: how many samples event @number has lost since the last call. */
__u64 events_take_lost(struct record_events *events, size_t number);
void events_close(struct record_events *events);

/* Return: an event's samples in a second, or 0 if that depends on the core. */
double event_rate(const struct perf_event_attr *attr);
/* Return: about the most that those events put in their rings in a second. */
double events_bytes_per_second(const struct record_events *events,
			       const struct recording *recording);

#endif
