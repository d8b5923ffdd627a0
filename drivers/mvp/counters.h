/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The MVP's two counters. run.c reports the start and end of each program here, and pmu.c
 * adds and removes events.
 */
#ifndef EXTPMU_MVP_COUNTERS_H
#define EXTPMU_MVP_COUNTERS_H

#include <linux/clk.h>
#include <linux/mutex.h>
#include <linux/prandom.h>
#include <linux/regmap.h>

#include "regs.h"
#include "tally.h"

/**
 * struct mvp_counter - one counter, during one program
 * @wrapped: what it has lost to wrapping
 * @next_wrap_ns: the soonest after the program's start that it can wrap again, or 0
 * @unsure: whether it may have wrapped unseen
 */
struct mvp_counter {
	u64 wrapped, next_wrap_ns;
	bool unsure;
};

/**
 * struct mvp_counters - the counters of one MVP
 * @regmap: its registers
 * @clk: its clock
 * @cfg: our bits of CFG; only the submitter of the current program uses it
 * @open_lock: keeps events from closing while their samples are written
 * @tallies: the open events; a change needs @open_lock too
 * @wanted: the numbers of the enabled events, as a mask
 * @selected: those that the counters have for the current program, lowest first
 * @random: decides which events get the counters next
 * @program: the current program
 * @counter: its counters
 *
 * mvp_tally_lock guards the fields from @tallies on.
 */
struct mvp_counters {
	struct regmap *regmap;
	struct clk *clk;
	u32 cfg;

	struct mutex open_lock;		/* taken before mvp_tally_lock */
	struct list_head tallies;
	u16 wanted, selected;
	struct rnd_state random;
	struct mvp_program program;
	struct mvp_counter counter[MVP_COUNTERS];
};

/* How a program came to its end. */
enum mvp_ending {
	MVP_FINISHED,
	MVP_CUT_SHORT,		/* by a fault or a signal */
	MVP_OUT_OF_CONTROL,	/* it still runs, or its flags could not be read */
};

void mvp_counters_init(struct mvp_counters *counters, struct regmap *regmap, struct clk *clk);

/*
 * The submitting task calls these, one program at a time: the first and the last
 * with the sequencer at rest. They may sleep. A reset of the block must keep CFG.
 */
int mvp_counters_starting(struct mvp_counters *counters, const struct extpmu_mvp_run *run);
u64 mvp_counters_poll_ns(struct mvp_counters *counters);
void mvp_counters_ended(struct mvp_counters *counters, u64 ip, enum mvp_ending ending);

void mvp_counters_note_wraps(struct mvp_counters *counters, u32 flags);

/* For the PMU. */
int mvp_counters_open(struct mvp_counters *counters, struct mvp_tally *tally);
void mvp_counters_close(struct mvp_counters *counters, struct mvp_tally *tally);
void mvp_counters_share_out(struct mvp_counters *counters);

#endif
