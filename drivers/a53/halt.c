// SPDX-License-Identifier: GPL-2.0
/*
 * Halting a core, and restarting it as it was. The hardware has no time-out, so every wait
 * here has one, and every path ends in a restart.
 */

#include <linux/kdebug.h>
#include <linux/panic_notifier.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "halt.h"

/* A core that may not halt just now is soon given up. */
#define MAX_POLLS_FOR_HALT	100
#define MAX_ATTEMPTS		3

/* Return: whether EDPRSR came to show one of @flags. It can be read whatever happens. */
static bool await_status(struct a53_halt *halt, u32 flags, unsigned int polls)
{
	u32 edprsr;

	while (polls--) {
		edprsr = a53_debug_read(halt->cti.frames, EDPRSR);
		if (!a53_debug_safe(a53_check_status(halt->cti.frames, edprsr)))
			return false;
		if (edprsr & flags)
			return true;
		/* Whatever ended the halt, there is no need to wait for a restart. */
		if (flags & EDPRSR_SDR && !(edprsr & EDPRSR_HALTED))
			return true;
	}
	return false;
}

/* Return: why a core in that security state would not halt, or A53_NO_OBSTACLE. */
enum a53_obstacle a53_why_no_halt(struct a53_frames *frames, bool is_secure)
{
	u32 auth = a53_debug_read(frames, CS_AUTHSTATUS);

	if (!(auth & CS_AUTHSTATUS_NSID))
		return A53_HALTING_DISABLED;
	return is_secure && !(auth & CS_AUTHSTATUS_SID) ? A53_HALTING_PROHIBITED : A53_NO_OBSTACLE;
}

static enum a53_obstacle request_halt(struct a53_halt *halt, u32 *edscr)
{
	struct a53_frames *frames = halt->cti.frames;
	bool halted;

	a53_cti_request_halt(&halt->cti);
	halted = await_status(halt, EDPRSR_HALTED, MAX_POLLS_FOR_HALT);
	a53_cti_end_request(&halt->cti);
	/* The core may have taken the request at the last moment. */
	if (halted || await_status(halt, EDPRSR_HALTED, MAX_POLLS_FOR_HALT)) {
		*edscr = a53_debug_read(frames, EDSCR);
		/* It met a debugger's breakpoint first. */
		return (*edscr & EDSCR_STATUS) == EDSCR_STATUS_REQUESTED ? A53_NO_OBSTACLE :
									  A53_DEBUGGER_ACTIVE;
	}

	a53_cti_set_up(&halt->cti);
	if (!a53_debug_safe(frames->state))
		return frames->state;
	return a53_why_no_halt(frames, true) ?: A53_HALT_UNANSWERED;
}

/* Return: A53_ASLEEP, or another reason not to halt the core now. */
static enum a53_obstacle look_before_halt(struct a53_halted *core)
{
	u32 edscr = a53_watch_for_progress(core->frames);

	if (a53_shows_halted(edscr) || (edscr & EDSCR_CHANNEL_IN_USE && !core->left_untidy))
		return A53_DEBUGGER_ACTIVE;
	return edscr & EDSCR_PIPEADV ? A53_NO_OBSTACLE : A53_ASLEEP;
}

/**
 * a53_halt() - halt a core that is awake
 * @halt: the core, whose debug frame must be safe
 *
 * Return: A53_NO_OBSTACLE, and then a53_end_halt() must follow; or why the core is not halted
 */
enum a53_obstacle a53_halt(struct a53_halt *halt)
{
	struct a53_halted *core = &halt->core;
	enum a53_obstacle obstacle = core->harmed ? A53_HALT_HARMED : look_before_halt(core);
	u32 edscr;

	if (obstacle)
		return obstacle;

	core->saved = 0;
	core->changed = 0;
	core->failed = false;
	halt->restarts = core->frames->restarts;
	halt->started_ns = ktime_get_ns();
	WRITE_ONCE(halt->cpu, smp_processor_id());
	obstacle = request_halt(halt, &edscr);
	if (obstacle) {
		WRITE_ONCE(halt->cpu, -1);
		return obstacle;
	}

	obstacle = a53_halted_begin(core, edscr);
	if (obstacle)
		a53_end_halt(halt);
	return obstacle;
}

static bool restart(struct a53_halt *halt)
{
	unsigned int attempt;

	for (attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		a53_cti_request_restart(&halt->cti);
		if (await_status(halt, EDPRSR_SDR, attempt ? A53_MAX_POLLS : MAX_POLLS_FOR_HALT) ||
		    !a53_debug_safe(halt->cti.frames->state))
			return true;
		a53_cti_set_up(&halt->cti);
	}
	return false;
}

/* A reset has ended the halt, or a debugger has let the core run with our values. */
static bool note_end_by_others(struct a53_halt *halt)
{
	struct a53_frames *frames = halt->cti.frames;

	halt->core.left_untidy = true;
	if (!a53_debug_safe(frames->state))
		return false;
	halt->core.harmed |= halt->core.changed && frames->restarts == halt->restarts;
	a53_halted_tidy_up(&halt->core);
	return false;
}

/* Return: whether nothing had gone wrong before. */
static bool let_go(struct a53_halt *halt)
{
	unsigned int attempt;

	a53_halted_put_back(&halt->core);
	for (attempt = 0; halt->core.failed && attempt < MAX_ATTEMPTS; attempt++) {
		if (!await_status(halt, EDPRSR_HALTED, 1))
			return note_end_by_others(halt);
		a53_halted_tidy_up(&halt->core);
		a53_halted_put_back(&halt->core);
	}
	if (!restart(halt) || halt->core.failed)
		halt->core.harmed = true;
	return !attempt;
}

/* Return: A53_NO_OBSTACLE if all that was read in this halt is right, or else why not. */
enum a53_obstacle a53_end_halt(struct a53_halt *halt)
{
	bool is_sound = let_go(halt);
	u64 taken_ns = ktime_get_ns() - halt->started_ns;

	WRITE_ONCE(halt->cpu, -1);
	halt->totals.count++;
	halt->totals.halted_ns += taken_ns;
	halt->totals.longest_ns = max(halt->totals.longest_ns, taken_ns);

	if (halt->core.harmed)
		return A53_HALT_HARMED;
	return is_sound ? A53_NO_OBSTACLE : A53_HALT_DISTURBED;
}

/* The CPU that holds the lock will never go on, so this does without. */
static int rescue(struct a53_halt *halt)
{
	WRITE_ONCE(halt->cpu, -1);
	a53_cti_end_request(&halt->cti);
	halt->core.failed = true;
	let_go(halt);
	return NOTIFY_DONE;
}

/* This comes before a crash kernel is started, which the panic notifiers may not. */
static int rescue_on_oops(struct notifier_block *block, unsigned long event, void *unused)
{
	struct a53_halt *halt = container_of(block, struct a53_halt, on_oops);

	return READ_ONCE(halt->cpu) == raw_smp_processor_id() ? rescue(halt) : NOTIFY_DONE;
}

/* The other CPUs have been stopped by now. */
static int rescue_on_panic(struct notifier_block *block, unsigned long event, void *unused)
{
	struct a53_halt *halt = container_of(block, struct a53_halt, on_panic);

	return READ_ONCE(halt->cpu) >= 0 ? rescue(halt) : NOTIFY_DONE;
}

/* The frames must be in use by a53_get(), and have a CTI that fits the core. */
void a53_halt_open(struct a53_halt *halt, struct a53_frames *frames)
{
	raw_spin_lock_irq(&frames->lock);
	*halt = (struct a53_halt) {
		.cti.frames = frames,
		.on_oops.notifier_call = rescue_on_oops,
		.on_panic = { .notifier_call = rescue_on_panic, .priority = INT_MAX },
		.cpu = -1,
		.core = { .frames = frames, .left_untidy = halt->core.left_untidy },
	};
	a53_cti_take(&halt->cti);
	raw_spin_unlock_irq(&frames->lock);

	register_die_notifier(&halt->on_oops);
	atomic_notifier_chain_register(&panic_notifier_list, &halt->on_panic);
}

void a53_halt_close(struct a53_halt *halt)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &halt->on_panic);
	unregister_die_notifier(&halt->on_oops);

	raw_spin_lock_irq(&halt->cti.frames->lock);
	a53_cti_give_back(&halt->cti);
	raw_spin_unlock_irq(&halt->cti.frames->lock);
}
