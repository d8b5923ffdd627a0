/* SPDX-License-Identifier: GPL-2.0 */
/* The side of the driver that runs programs. */
#ifndef EXTPMU_MVP_H
#define EXTPMU_MVP_H

#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>

#include "pmu.h"
#include "regs.h"

/**
 * struct mvp - one Matrix Vector Processor
 * @dev: its device
 * @regmap: its registers
 * @counters: its counters
 * @pmu: mvp_N
 * @id: the N of mvp_N and /dev/mvpN
 * @misc: /dev/mvpN
 * @turn: held from loading a program until it has ended; guards @cfg to @stuck
 * @cfg: the configuration register, CFG, for putting back after a reset
 * @loaded: what the program registers hold
 * @loaded_valid: whether @loaded and the options in @cfg can be believed
 * @stuck: a reset has failed, so a program may still be running
 * @flags_lock: guards the interrupt flag register (IF), @resetting and changes to @flags
 * @resetting: IF must be left alone
 * @flags: the IF bits that the current program has raised
 * @flags_changed: wakes its submitter
 * @poll: reads IF during a long program, so that no wrap of a counter goes unseen
 * @poll_ns: how often
 */
struct mvp {
	struct device *dev;
	struct regmap *regmap;
	struct mvp_counters counters;
	struct extpmu *pmu;
	int id;
	struct miscdevice misc;

	struct mutex turn;		/* taken before @flags_lock */
	u32 cfg;
	struct extpmu_mvp_program loaded;
	bool loaded_valid;
	bool stuck;

	raw_spinlock_t flags_lock;	/* taken before mvp_tally_lock */
	bool resetting;
	u32 flags;
	struct completion flags_changed;
	struct hrtimer poll;
	u64 poll_ns;
};

/* Logs why a call on /dev/mvpN is refused, and yields @err. */
#define mvp_refuse(mvp, err, fmt, ...) ({ \
	pr_warn_ratelimited("%s: refused: " fmt "\n", (mvp)->misc.name, ##__VA_ARGS__); \
	(err); \
})

/* check.c */
int mvp_check(struct mvp *mvp, const struct extpmu_mvp_run *run, size_t buffer_size);

/* file.c */
extern const struct file_operations mvp_fops;

/* run.c */
int mvp_run(struct mvp *mvp, struct extpmu_mvp_run *run, dma_addr_t buffer);
int mvp_reset(struct mvp *mvp);
irqreturn_t mvp_interrupt(int irq, void *data);
enum hrtimer_restart mvp_poll(struct hrtimer *timer);

#endif
