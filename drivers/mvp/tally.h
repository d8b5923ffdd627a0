/* SPDX-License-Identifier: GPL-2.0 */
/* What one event has counted and missed since it was last read, and what perf is told. */
#ifndef EXTPMU_MVP_TALLY_H
#define EXTPMU_MVP_TALLY_H

#include <linux/list.h>
#include <linux/perf_event.h>

#include "shape.h"

#define MVP_WHOLE_SHARE BIT(16)

/* Why a count is withheld. */
enum mvp_doubt {
	MVP_NO_DOUBT,
	MVP_STILL_RUNNING,
	MVP_STRADDLED,
	MVP_TOO_FEW_TURNS,
	MVP_NO_COUNTER,
	MVP_MISCOUNTED,
	MVP_TWIN_WITHHELD,
};

/* In the order in which events get counters. Only the last kind is ever estimated. */
enum mvp_rank { MVP_RESERVED, MVP_PINNED, MVP_TAKES_TURNS };

/* An event's part in the current program. */
enum mvp_role { MVP_ABSENT, MVP_WAITING, MVP_COUNTING };

/**
 * struct mvp_program - an MVP's current program, as the tallies see it
 * @started_ns: when it started, or 0 once its counts are in
 * @shape: its shape, if events take turns
 * @clock_hz: the MVP's clock, for code that cannot sleep
 */
struct mvp_program {
	u64 started_ns;
	u32 shape;
	unsigned long clock_hz;
};

/**
 * struct mvp_period - what has happened since an event's count was last published
 * @count: the counts of the programs that it counted
 * @busy_ns: how long all the programs took that it counted or missed
 * @edge_ns: how long a program ran that had started before the event was enabled
 * @missed: whether it missed any
 * @held_back: whether a read has left this period's counts for a later read
 * @share: its lowest share of the counters, out of MVP_WHOLE_SHARE
 * @doubt: what has spoilt the count for good, if anything
 */
struct mvp_period {
	u64 count, busy_ns, edge_ns;
	bool missed, held_back;
	u32 share;
	enum mvp_doubt doubt;
};

/**
 * struct mvp_tally - one open event
 * @event: perf's side of it
 * @node: in the PMU's list
 * @all_node: in the list for all MVPs
 * @program: its MVP's current program
 * @twins: the events of other MVPs whose counts perf stat may add to this one's
 * @opener: the thread that opened it
 * @judged: a twin was read first, and has decided whether this count is withheld
 * @twins_doubt: that decision
 * @reserved: the event numbers that it keeps on the counters for samples, as a mask
 * @group: the event numbers of its group, as a mask
 * @rank: its claim to a counter
 * @sampled: samples can read its count, which must therefore never lag
 * @started: whether perf has it started
 * @changed_on: the CPU on which perf last started or stopped it
 * @enabled: @started, as it was when perf last finished a change
 * @enabled_ns: when that became true
 * @share: its present share of the counters, out of MVP_WHOLE_SHARE
 * @role: its part in the current program
 * @lot: its place in the draw for the current program; the lowest wins
 * @sample_due: the period of a sample that the submitter has yet to write, or 0
 * @published_enabled: perf's enabled time, when the count was last published
 * @published_running: the running time that went with it
 * @period: what has happened since the count was last published
 * @shapes: what it counted and missed of each shape, while events took turns
 */
struct mvp_tally {
	struct perf_event *event;
	struct list_head node, all_node;
	const struct mvp_program *program;
	struct list_head twins;
	pid_t opener;
	bool judged;
	enum mvp_doubt twins_doubt;
	u16 reserved, group;
	enum mvp_rank rank;
	bool sampled, started;
	unsigned int changed_on;
	bool enabled;
	u64 enabled_ns;
	u32 share;
	enum mvp_role role;
	u32 lot;
	u64 sample_due;
	u64 published_enabled, published_running;
	struct mvp_period period;
	struct mvp_shapes shapes;
};

static inline struct mvp_tally *mvp_tally_of(const struct perf_event *event)
{
	return (struct mvp_tally *)event->hw.event_base;
}

/* All MVPs share this lock, as twins are judged together. The functions below need it. */
extern raw_spinlock_t mvp_tally_lock;

void mvp_tally_open(struct mvp_tally *tally, const struct mvp_program *program);
void mvp_tally_close(struct mvp_tally *tally);
void mvp_tally_program(struct mvp_tally *tally, u64 now, u64 count);
enum mvp_doubt mvp_tally_publish(struct mvp_tally *tally);
bool mvp_tally_is_published(const struct mvp_tally *tally);

#endif
