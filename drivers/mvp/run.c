// SPDX-License-Identifier: GPL-2.0
/* Running one checked program: loading it, waiting for it, and stopping it. */

#include <linux/jiffies.h>
#include <linux/sched/signal.h>

#include "mvp.h"

/* Poll first, because a short program ends sooner than its interrupt could arrive. */
#define POLLS_BEFORE_SLEEP	16
#define SIGNAL_CHECK_MS		100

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

static void set_resetting(struct mvp *mvp, bool resetting)
{
	raw_spin_lock_irq(&mvp->flags_lock);
	mvp->resetting = resetting;
	raw_spin_unlock_irq(&mvp->flags_lock);
}

/* Stops whatever runs, and leaves the block enabled, with @mvp->cfg in CFG. */
int mvp_reset(struct mvp *mvp)
{
	int err;

	err = regmap_write(mvp->regmap, MVP_IEN, 0);
	set_resetting(mvp, true);
	/* EN may not survive the reset. */
	err = err ?: regmap_write(mvp->regmap, MVP_EN, MVP_EN_EN) ?:
	      regmap_write(mvp->regmap, MVP_SWRST, MVP_SWRST_SWRST) ?:
	      settle(mvp, MVP_SWRST, MVP_SWRST_RESETTING, 0) ?:
	      regmap_write(mvp->regmap, MVP_EN, MVP_EN_EN) ?:
	      settle(mvp, MVP_STATUS, MVP_STATUS_IDLE, MVP_STATUS_IDLE) ?:
	      regmap_write(mvp->regmap, MVP_CFG, mvp->cfg);
	set_resetting(mvp, false);
	err = err ?: regmap_write(mvp->regmap, MVP_IEN, MVP_IF_OVERFLOWS);

	mvp->loaded_valid = false;
	WRITE_ONCE(mvp->stuck, err);
	if (err)
		dev_err_ratelimited(mvp->dev, "cannot reset the block: %pe\n", ERR_PTR(err));
	return err;
}

/**
 * collect_flags() - move IF into @mvp->flags
 * @mvp: the MVP
 * @polling: whether the counters also want to hear that they have not wrapped
 *
 * Return: the flags that were set, or a negative error number
 */
static int collect_flags(struct mvp *mvp, bool polling)
{
	unsigned int flags = 0;
	unsigned long irqs;
	int err = 0;

	raw_spin_lock_irqsave(&mvp->flags_lock, irqs);
	if (!mvp->resetting)
		err = regmap_read(mvp->regmap, MVP_IF, &flags);
	if (!err && flags)
		err = regmap_write(mvp->regmap, MVP_CLR(MVP_IF), flags);
	if (!err) {
		if (polling || flags & MVP_IF_OVERFLOWS)
			mvp_counters_note_wraps(&mvp->counters, flags);
		WRITE_ONCE(mvp->flags, mvp->flags | (flags & ~MVP_IF_OVERFLOWS));
	}
	raw_spin_unlock_irqrestore(&mvp->flags_lock, irqs);
	return err ?: flags;
}

irqreturn_t mvp_interrupt(int irq, void *data)
{
	struct mvp *mvp = data;
	int flags = collect_flags(mvp, false);

	complete(&mvp->flags_changed);
	return IRQ_RETVAL(flags > 0);
}

enum hrtimer_restart mvp_poll(struct hrtimer *timer)
{
	struct mvp *mvp = container_of(timer, struct mvp, poll);

	if (collect_flags(mvp, true))
		complete(&mvp->flags_changed);
	hrtimer_forward_now(timer, ns_to_ktime(mvp->poll_ns));
	return HRTIMER_RESTART;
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
	err = load_options(mvp, run->options & MVP_CFG_OPTIONS) ?:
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

/*
 * Whether a pending signal will end the process. fatal_signal_pending() alone misses a
 * signal that dumps core, and one that comes while a harmless one is pending.
 */
static bool is_doomed(void)
{
	struct sighand_struct *sighand = rcu_dereference_protected(current->sighand, true);
	bool doomed = false;
	sigset_t pending;
	int number;

	/* A debugger can discard any signal but SIGKILL. */
	if (current->ptrace)
		return fatal_signal_pending(current);

	spin_lock_irq(&sighand->siglock);
	sigorsets(&pending, &current->pending.signal, &current->signal->shared_pending.signal);
	sigandnsets(&pending, &pending, &current->blocked);
	for (number = 1; number <= _NSIG; number++)
		doomed |= sigismember(&pending, number) &&
			  sighand->action[number - 1].sa.sa_handler == SIG_DFL &&
			  !sig_kernel_ignore(number) && !sig_kernel_stop(number);
	spin_unlock_irq(&sighand->siglock);
	return doomed;
}

/* Stopping a program leaves its buffer half written, so a harmless signal has to wait. */
static int wait_for_flags(struct mvp *mvp, u32 endings, bool interruptible)
{
	while (!has_raised(mvp, endings)) {
		if (signal_pending(current) && (interruptible || is_doomed()))
			return -EINTR;
		if (!signal_pending(current))
			wait_for_completion_interruptible(&mvp->flags_changed);
		else
			wait_for_completion_killable_timeout(&mvp->flags_changed,
							     msecs_to_jiffies(SIGNAL_CHECK_MS));
	}
	return 0;
}

static int sleep_until(struct mvp *mvp, u32 endings, bool interruptible)
{
	int err;

	reinit_completion(&mvp->flags_changed);
	err = regmap_write(mvp->regmap, MVP_SET(MVP_IEN), endings);
	if (err)
		return err;
	mvp->poll_ns = mvp_counters_poll_ns(&mvp->counters);
	if (mvp->poll_ns)
		hrtimer_start(&mvp->poll, ns_to_ktime(mvp->poll_ns), HRTIMER_MODE_REL_HARD);
	err = wait_for_flags(mvp, endings, interruptible);
	hrtimer_cancel(&mvp->poll);
	return regmap_write(mvp->regmap, MVP_CLR(MVP_IEN), endings) ?: err;
}

static int wait_for_end(struct mvp *mvp, u32 endings, bool interruptible)
{
	int polls, err = 0;

	for (polls = 0; polls < POLLS_BEFORE_SLEEP && !has_raised(mvp, endings); polls++)
		collect_flags(mvp, false);
	if (!has_raised(mvp, endings))
		err = sleep_until(mvp, endings, interruptible);

	/* The flag can come before the pipeline has drained. */
	return err ?: settle(mvp, MVP_STATUS, MVP_STATUS_IDLE, MVP_STATUS_IDLE);
}

/* Tries HALT first. Only a reset is sure to stop a program, but it clears the counts. */
static enum mvp_ending halt(struct mvp *mvp)
{
	if (regmap_write(mvp->regmap, MVP_CMD, MVP_CMD_HALT) ||
	    settle(mvp, MVP_STATUS, MVP_STATUS_RUNNING, 0))
		return MVP_OUT_OF_CONTROL;
	return MVP_CUT_SHORT;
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
	enum mvp_ending ending = MVP_FINISHED;
	u32 faults = MVP_IF_FAULTS;
	int err, collected;

	if (run->options & EXTPMU_MVP_LOOPERRHALTDIS)
		faults &= ~EXTPMU_MVP_LOOPFAULT;

	result->started = 1;
	err = regmap_write(mvp->regmap, MVP_CMD, MVP_CMD_INIT | MVP_CMD_START) ?:
	      wait_for_end(mvp, EXTPMU_MVP_PROGDONE | faults,
			   run->options & EXTPMU_MVP_INTERRUPTIBLE);
	if (err)
		ending = halt(mvp);
	collected = collect_flags(mvp, false);
	result->flags = READ_ONCE(mvp->flags);

	if (collected < 0)
		ending = MVP_OUT_OF_CONTROL;
	else if (!err && result->flags & faults)
		ending = MVP_CUT_SHORT;
	mvp_counters_ended(&mvp->counters, run->ip, ending);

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
	err = err ?: load(mvp, run) ?: mvp_counters_starting(&mvp->counters, run);
	if (err)
		goto unlock;

	raw_spin_lock_irq(&mvp->flags_lock);
	WRITE_ONCE(mvp->flags, 0);
	raw_spin_unlock_irq(&mvp->flags_lock);

	err = execute(mvp, run, buffer);
	if (err) {
		regmap_read(mvp->regmap, MVP_CFG, &mvp->cfg);
		mvp_reset(mvp);
	}
unlock:
	mutex_unlock(&mvp->turn);
	return err;
}
