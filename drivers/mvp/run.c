// SPDX-License-Identifier: GPL-2.0
/* Running one checked program: loading it, waiting for it, and stopping it. */

#include <linux/jiffies.h>
#include <linux/timekeeping.h>

#include "mvp.h"

/* A short program ends sooner than an interrupt could say so. */
#define POLLS_BEFORE_SLEEP	16
/* So that a stray signal, such as a timer's, ruins no program of ordinary length. */
#define SIGNAL_GRACE_MS		10

#define SETTLE_POLL_US		10
#define SETTLE_TIMEOUT_US	(20 * USEC_PER_MSEC)

#define STATE_WORDS		((MVP_PROGRAM - MVP_STATE) / sizeof(u32))
#define PROGRAM_WORDS		(sizeof(struct extpmu_mvp_program) / sizeof(u32))

static_assert(MVP_PROGRAM + sizeof(struct extpmu_mvp_program) == MVP_CMD);

/* Waits until the bits of @mask in @reg are @wanted. */
static int settle(struct mvp *mvp, unsigned int reg, u32 mask, u32 wanted)
{
	unsigned int value;

	return regmap_read_poll_timeout(mvp->regmap, reg, value, (value & mask) == wanted,
					SETTLE_POLL_US, SETTLE_TIMEOUT_US);
}

/* Stops whatever runs, and leaves the block enabled, with @mvp->cfg in CFG. */
int mvp_reset(struct mvp *mvp)
{
	int err;

	mutex_lock(&mvp->flags_lock);
	/* EN may not survive the reset. */
	err = regmap_write(mvp->regmap, MVP_EN, MVP_EN_EN) ?:
	      regmap_write(mvp->regmap, MVP_SWRST, MVP_SWRST_SWRST) ?:
	      settle(mvp, MVP_SWRST, MVP_SWRST_RESETTING, 0) ?:
	      regmap_write(mvp->regmap, MVP_EN, MVP_EN_EN) ?:
	      settle(mvp, MVP_STATUS, MVP_STATUS_IDLE, MVP_STATUS_IDLE) ?:
	      regmap_write(mvp->regmap, MVP_CFG, mvp->cfg) ?:
	      regmap_write(mvp->regmap, MVP_IEN, MVP_IF_OVERFLOWS);
	mutex_unlock(&mvp->flags_lock);

	mvp->loaded_valid = false;
	WRITE_ONCE(mvp->stuck, err);
	if (err)
		dev_err_ratelimited(mvp->dev, "cannot reset the block: %pe\n", ERR_PTR(err));
	return err;
}

static void report_overflows(struct mvp *mvp, u32 flags)
{
	u64 since = atomic64_read(&mvp->interrupted_ns);
	unsigned int counter;

	for (counter = 0; counter < MVP_COUNTERS; counter++)
		if (flags & MVP_IF_PERFCNT(counter))
			mvp_pmu_overflowed(mvp->pmu, counter, since ? ktime_get_ns() - since : 0);
}

/* Moves IF into @mvp->flags. Return: the flags that were set, or a negative error number. */
static int collect_flags(struct mvp *mvp)
{
	unsigned int flags;
	int err;

	mutex_lock(&mvp->flags_lock);
	err = regmap_read(mvp->regmap, MVP_IF, &flags);
	if (!err && flags)
		err = regmap_write(mvp->regmap, MVP_CLR(MVP_IF), flags);
	if (!err) {
		if (flags & MVP_IF_OVERFLOWS)
			report_overflows(mvp, flags);
		WRITE_ONCE(mvp->flags, mvp->flags | (flags & ~MVP_IF_OVERFLOWS));
	}
	mutex_unlock(&mvp->flags_lock);
	return err ?: flags;
}

irqreturn_t mvp_interrupt(int irq, void *data)
{
	struct mvp *mvp = data;

	atomic64_set(&mvp->interrupted_ns, ktime_get_ns());
	return IRQ_WAKE_THREAD;
}

irqreturn_t mvp_interrupt_thread(int irq, void *data)
{
	struct mvp *mvp = data;
	int flags = collect_flags(mvp);

	atomic64_set(&mvp->interrupted_ns, 0);
	wake_up(&mvp->flags_changed);
	return IRQ_RETVAL(flags > 0);
}

static int load_options(struct mvp *mvp, u32 options)
{
	if (mvp->loaded_valid && options == (mvp->cfg & MVP_CFG_OPTIONS))
		return 0;
	mvp->cfg = (mvp->cfg & ~MVP_CFG_OPTIONS) | options;
	return regmap_update_bits(mvp->regmap, MVP_CFG, MVP_CFG_OPTIONS, options);
}

static int load(struct mvp *mvp, const struct extpmu_mvp_run *run)
{
	static const u32 clean_state[STATE_WORDS];
	const u32 *words = (const u32 *)&run->program;
	u32 *loaded = (u32 *)&mvp->loaded;
	unsigned int i;
	int err;

	/* INIT should clear the state too, but the bounds check must not rest on that. */
	err = load_options(mvp, run->options) ?:
	      regmap_bulk_write(mvp->regmap, MVP_STATE, clean_state, STATE_WORDS);

	/* A program changes the ALU's registers. The others keep their values. */
	for (i = 0; i < PROGRAM_WORDS && !err; i++) {
		if (i >= EXTPMU_MVP_REGISTERS && mvp->loaded_valid && words[i] == loaded[i])
			continue;
		err = regmap_write(mvp->regmap, MVP_PROGRAM + i * sizeof(u32), words[i]);
		loaded[i] = words[i];
	}
	mvp->loaded_valid = !err;
	return err;
}

static bool has_raised(struct mvp *mvp, u32 flags)
{
	return READ_ONCE(mvp->flags) & flags;
}

static int sleep_until(struct mvp *mvp, u32 endings)
{
	int err = regmap_write(mvp->regmap, MVP_SET(MVP_IEN), endings);

	if (err)
		return err;
	if (wait_event_interruptible(mvp->flags_changed, has_raised(mvp, endings)) &&
	    !wait_event_timeout(mvp->flags_changed, has_raised(mvp, endings),
				msecs_to_jiffies(SIGNAL_GRACE_MS)))
		err = -EINTR;
	return regmap_write(mvp->regmap, MVP_CLR(MVP_IEN), endings) ?: err;
}

static int wait_for_end(struct mvp *mvp, u32 endings)
{
	int polls, err = 0;

	for (polls = 0; polls < POLLS_BEFORE_SLEEP && !has_raised(mvp, endings); polls++)
		collect_flags(mvp);
	if (!has_raised(mvp, endings))
		err = sleep_until(mvp, endings);

	/* The flag can come before the pipeline has drained. */
	return err ?: settle(mvp, MVP_STATUS, MVP_STATUS_IDLE, MVP_STATUS_IDLE);
}

/* Only a reset is sure to stop a program, but that would take its counts too. */
static void halt(struct mvp *mvp)
{
	if (regmap_write(mvp->regmap, MVP_CMD, MVP_CMD_HALT) ||
	    settle(mvp, MVP_STATUS, MVP_STATUS_RUNNING, 0))
		pr_warn_ratelimited("mvp_%d: a program ignored HALT, so its counts are inexact\n",
				    mvp->id);
}

static int read_fault(struct mvp *mvp, struct extpmu_mvp_result *result, dma_addr_t buffer)
{
	unsigned int address;
	int err;

	err = regmap_read(mvp->regmap, MVP_FAULTSTATUS, &result->fault_status) ?:
	      regmap_read(mvp->regmap, MVP_FAULTADDR, &address);
	if (!err && result->flags & (EXTPMU_MVP_BUSERRFAULT | EXTPMU_MVP_BUSALIGNFAULT))
		result->fault_offset = address - buffer;
	return err;
}

static int execute(struct mvp *mvp, struct extpmu_mvp_run *run, dma_addr_t buffer)
{
	struct extpmu_mvp_result *result = &run->result;
	u32 faults = MVP_IF_FAULTS;
	int err, collected;

	if (run->options & EXTPMU_MVP_LOOPERRHALTDIS)
		faults &= ~EXTPMU_MVP_LOOPFAULT;

	result->started = 1;
	err = regmap_write(mvp->regmap, MVP_CMD, MVP_CMD_INIT | MVP_CMD_START) ?:
	      wait_for_end(mvp, EXTPMU_MVP_PROGDONE | faults);
	if (err)
		halt(mvp);
	collected = collect_flags(mvp);
	mvp_pmu_ended(mvp->pmu, run->ip);

	result->flags = READ_ONCE(mvp->flags);
	if (collected < 0)
		return collected;
	if (result->flags & MVP_IF_FAULTS)
		err = read_fault(mvp, result, buffer) ?: err;
	if (!err && result->flags & faults)
		return -EIO;
	return err;
}

/* Return: 0 or a negative error number. @run has its offsets turned into addresses. */
int mvp_run(struct mvp *mvp, struct extpmu_mvp_run *run, dma_addr_t buffer)
{
	int i, err;

	for (i = 0; i < EXTPMU_MVP_ARRAYS; i++)
		run->program.arrays[i].offset += buffer;

	if (mutex_lock_interruptible(&mvp->turn))
		return -ERESTARTSYS;

	err = mvp->stuck ? mvp_reset(mvp) : 0;
	err = err ?: load(mvp, run) ?: mvp_pmu_starting(mvp->pmu);
	if (err)
		goto unlock;

	mutex_lock(&mvp->flags_lock);
	WRITE_ONCE(mvp->flags, 0);
	mutex_unlock(&mvp->flags_lock);

	err = execute(mvp, run, buffer);
	if (err) {
		regmap_read(mvp->regmap, MVP_CFG, &mvp->cfg);
		mvp_reset(mvp);
	}
unlock:
	mutex_unlock(&mvp->turn);
	return err;
}
