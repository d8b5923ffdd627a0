// SPDX-License-Identifier: GPL-2.0
/*
 * Halting a core, having it run instructions, and restarting it as it was: chapters H2
 * and H4 of the Arm ARM. EDITR takes each instruction. Values pass through the debug
 * channel, which is the pair of registers DBGDTRTX and DBGDTRRX.
 *
 * The hardware has no time-out. Every wait here has one, and every path ends in a restart.
 */

#include <linux/kdebug.h>
#include <linux/panic_notifier.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include <asm/sysreg.h>

#include "halt.h"

/* A core that may not halt just now is soon given up. One that has halted is not. */
#define MAX_POLLS_FOR_HALT	100
#define MAX_POLLS		10000
#define POLLS_PER_LOCK_CHECK	32
#define MAX_ATTEMPTS		3

#define SCRATCH		30
#define ZERO_REGISTER	31

/* A64 instructions. sys_reg() and sys_insn() put their fields where these want them. */
#define MRS(x, reg)	(0xd5200000 | (reg) | (x))
#define MSR(reg, x)	(0xd5000000 | (reg) | (x))
#define MOV_FROM_SP(x)	(0x910003e0 | (x))
#define DSB_SY		0xd5033f9f
#define ISB		0xd5033fdf

#define DBGDTR_EL0	sys_reg(2, 3, 0, 4, 0)
/* Its low half. */
#define DBGDTRTX_EL0	sys_reg(2, 3, 0, 5, 0)
#define CONTEXTIDR_EL1	sys_reg(3, 0, 13, 0, 1)
#define SCTLR(el)	sys_reg(3, op1_of_level[el], 1, 0, 0)
#define AT_READ(el)	sys_insn(1, op1_of_level[el], 7, 8, 0)

static const u8 op1_of_level[] = { [1] = 0, [2] = 4, [3] = 6 };

/* A general register by its number, or a system register. */
static const u32 encodings[A53_REGISTERS] = {
	[A53_PAR] = sys_reg(3, 0, 7, 4, 0),
	[A53_DLR] = sys_reg(3, 3, 4, 5, 1),
	[A53_DSPSR] = sys_reg(3, 3, 4, 5, 0),
	[A53_X0] = 0,
	[A53_X1] = 1,
	[A53_X29] = 29,
	[A53_X30] = SCRATCH,
};

static bool is_general(enum a53_register reg)
{
	return reg >= A53_X0;
}

static u32 debug_read(struct a53_halt *halt, unsigned int reg)
{
	return a53_debug_read(halt->cti.frames, reg);
}

static void debug_write(struct a53_halt *halt, unsigned int reg, u32 value)
{
	if (!halt->failed)
		a53_debug_write(halt->cti.frames, reg, value);
}

static bool shows_halted(u32 edscr)
{
	return (edscr & EDSCR_STATUS) > EDSCR_STATUS_RUNNING;
}

/* Under the software lock our writes are dropped, and reads repeat old values. */
static void check_lock(struct a53_halt *halt)
{
	if (!halt->failed && debug_read(halt, CS_LSR) & CS_LSR_LOCKED)
		halt->failed = true;
}

/* Waits until the last instruction is over, and EDSCR shows @flags. Return: EDSCR. */
static u32 await(struct a53_halt *halt, u32 flags)
{
	unsigned int poll;
	u32 edscr = 0;

	flags |= EDSCR_ITE;
	for (poll = 0; poll < MAX_POLLS && !halt->failed; poll++) {
		edscr = debug_read(halt, EDSCR);
		if (!shows_halted(edscr) || edscr & EDSCR_ERR)
			break;
		if ((edscr & (flags | EDSCR_RXFULL)) == flags)
			return edscr;
		if (poll % POLLS_PER_LOCK_CHECK == POLLS_PER_LOCK_CHECK - 1)
			check_lock(halt);
	}
	halt->failed = true;
	return edscr;
}

static void run(struct a53_halt *halt, u32 instruction, u32 flags)
{
	debug_write(halt, EDITR, instruction);
	await(halt, flags);
}

/* Return: a general register, through all of the @channel or its low half; 0 after a failure. */
static u64 fetch(struct a53_halt *halt, unsigned int x, u32 channel)
{
	u64 value;

	run(halt, MSR(channel, x), EDSCR_TXFULL);
	if (halt->failed)
		return 0;
	value = debug_read(halt, DBGDTRTX);
	return channel == DBGDTR_EL0 ? (u64)debug_read(halt, DBGDTRRX) << 32 | value : value;
}

/* In this direction, the halves trade places. */
static void put(struct a53_halt *halt, unsigned int x, u64 value)
{
	debug_write(halt, DBGDTRRX, value);
	debug_write(halt, DBGDTRTX, value >> 32);
	run(halt, MRS(x, DBGDTR_EL0), 0);
}

/* From now on, a53_end_halt() puts the register back, even if Linux dies the next moment. */
static void mark_changed(struct a53_halt *halt, enum a53_register reg)
{
	if (halt->failed)
		return;
	barrier();
	__set_bit(reg, &halt->changed);
	barrier();
}

/* Return: what @instruction, which lacks its destination, gives. */
static u64 evaluate(struct a53_halt *halt, u32 instruction, u32 channel)
{
	mark_changed(halt, A53_X30);
	run(halt, instruction | SCRATCH, 0);
	return fetch(halt, SCRATCH, channel);
}

/* Return: what the register held when the core halted. */
u64 a53_halted_register(struct a53_halt *halt, enum a53_register reg)
{
	if (test_bit(reg, &halt->saved))
		return halt->values[reg];

	if (is_general(reg))
		halt->values[reg] = fetch(halt, encodings[reg], DBGDTR_EL0);
	else
		halt->values[reg] = evaluate(halt, MRS(0, encodings[reg]), DBGDTR_EL0);
	if (!halt->failed)
		__set_bit(reg, &halt->saved);
	return halt->values[reg];
}

/* Readies a register for our own use. */
static void borrow(struct a53_halt *halt, enum a53_register reg)
{
	if (test_bit(reg, &halt->changed))
		return;
	a53_halted_register(halt, reg);
	check_lock(halt);
	mark_changed(halt, reg);
}

u64 a53_halted_sp(struct a53_halt *halt)
{
	return evaluate(halt, MOV_FROM_SP(0), DBGDTR_EL0);
}

/* These two, and a53_halted_translate(), are not for a core at EL0. */
u32 a53_halted_sctlr(struct a53_halt *halt)
{
	return evaluate(halt, MRS(0, SCTLR(a53_halted_level(halt))), DBGDTRTX_EL0);
}

u32 a53_halted_contextidr(struct a53_halt *halt)
{
	return evaluate(halt, MRS(0, CONTEXTIDR_EL1), DBGDTRTX_EL0);
}

/* After this, Linux sees all that the core has stored, if it can see that memory at all. */
void a53_halted_finish_stores(struct a53_halt *halt)
{
	run(halt, DSB_SY, 0);
	dma_rmb();
}

/* Return: what the core's MMU says of a load from @address, in the format of PAR_EL1. */
u64 a53_halted_translate(struct a53_halt *halt, u64 address)
{
	u64 answer;

	borrow(halt, A53_PAR);
	put(halt, SCRATCH, address);
	run(halt, MSR(AT_READ(a53_halted_level(halt)), SCRATCH), 0);
	run(halt, ISB, 0);
	answer = evaluate(halt, MRS(0, encodings[A53_PAR]), DBGDTR_EL0);
	check_lock(halt);
	return halt->failed ? PAR_FAULT : answer;
}

/*
 * An exception in a halted core destroys DLR and DSPSR, which we can put back, and the
 * registers that describe the last exception, which we cannot.
 */
static void note_exception(struct a53_halt *halt)
{
	halt->harmed = true;
	halt->changed |= halt->saved & (BIT(A53_DLR) | BIT(A53_DSPSR));
}

/* Clears a failure, and whatever it left in the debug channel. */
static void tidy_up(struct a53_halt *halt)
{
	unsigned int poll = 0;
	u32 edscr;

	halt->failed = false;
	a53_unlock(halt->cti.frames, A53_DEBUG_FRAME);
	do {
		edscr = debug_read(halt, EDSCR);
	} while (shows_halted(edscr) && !(edscr & EDSCR_ITE) && ++poll < MAX_POLLS);

	if (edscr & EDSCR_ERR && !(edscr & EDSCR_TOO_SOON))
		note_exception(halt);
	debug_write(halt, EDSCR, edscr & ~EDSCR_MA);
	debug_write(halt, EDRCR, EDRCR_CSE);
	if (edscr & EDSCR_TXFULL)
		debug_read(halt, DBGDTRTX);
	if (!shows_halted(edscr))
		halt->failed = true;
	else if (edscr & EDSCR_RXFULL)
		run(halt, MRS(ZERO_REGISTER, DBGDTR_EL0), 0);
	halt->left_untidy = halt->failed;
}

/*
 * In memory access mode, each read of DBGDTRTX has the core load the next word from X0 on,
 * through X1. So the first read gives nothing, and the last must come after that mode.
 *
 * Return: EDSCR after the last load
 */
static u32 stream_words(struct a53_halt *halt, __le32 *to, u64 address, unsigned int words)
{
	unsigned int i;
	u32 edscr;

	put(halt, encodings[A53_X0], address);
	run(halt, MSR(DBGDTRTX_EL0, ZERO_REGISTER), EDSCR_TXFULL);
	debug_write(halt, EDSCR, halt->edscr | EDSCR_MA);
	if (halt->failed)
		return 0;

	debug_read(halt, DBGDTRTX);
	for (i = 0; i < words - 1; i++) {
		if (halt->loads_slowly)
			await(halt, EDSCR_TXFULL);
		if (halt->failed)
			return 0;
		to[i] = cpu_to_le32(debug_read(halt, DBGDTRTX));
	}
	edscr = await(halt, EDSCR_TXFULL);
	debug_write(halt, EDSCR, halt->edscr);
	if (!halt->failed)
		to[i] = cpu_to_le32(debug_read(halt, DBGDTRTX));
	return edscr;
}

/**
 * a53_halted_load() - have the core read its own memory
 * @halt: the core
 * @to: where the words go
 * @address: a multiple of 4. A fault would harm the core, so have it translated first.
 * @words: how many, at least 1
 *
 * Return: whether that worked
 */
bool a53_halted_load(struct a53_halt *halt, __le32 *to, u64 address, unsigned int words)
{
	borrow(halt, A53_X0);
	borrow(halt, A53_X1);
	if (stream_words(halt, to, address, words) & EDSCR_TXU && !halt->loads_slowly) {
		halt->loads_slowly = true;
		tidy_up(halt);
		stream_words(halt, to, address, words);
	}
	return !halt->failed;
}

/* Return: whether EDPRSR came to show one of @flags. It can be read whatever happens. */
static bool await_status(struct a53_halt *halt, u32 flags, unsigned int polls)
{
	u32 edprsr;

	while (polls--) {
		edprsr = debug_read(halt, EDPRSR);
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

static enum a53_obstacle request_halt(struct a53_halt *halt)
{
	struct a53_frames *frames = halt->cti.frames;
	bool halted;

	a53_cti_request_halt(&halt->cti);
	halted = await_status(halt, EDPRSR_HALTED, MAX_POLLS_FOR_HALT);
	a53_cti_end_request(&halt->cti);
	/* The core may have taken the request at the last moment. */
	if (halted || await_status(halt, EDPRSR_HALTED, MAX_POLLS_FOR_HALT)) {
		halt->edscr = debug_read(halt, EDSCR);
		/* It met a debugger's breakpoint first. */
		return (halt->edscr & EDSCR_STATUS) == EDSCR_STATUS_REQUESTED ? A53_NO_OBSTACLE :
									       A53_DEBUGGER_ACTIVE;
	}

	a53_cti_set_up(&halt->cti);
	if (!a53_debug_safe(frames->state))
		return frames->state;
	return a53_why_no_halt(frames, true) ?: A53_HALT_UNANSWERED;
}

/* Return: A53_ASLEEP, or another reason not to halt the core now. */
static enum a53_obstacle look_before_halt(struct a53_halt *halt)
{
	u32 edscr = a53_watch_for_progress(halt->cti.frames);

	if (shows_halted(edscr) || (edscr & EDSCR_CHANNEL_IN_USE && !halt->left_untidy))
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
	enum a53_obstacle obstacle = halt->harmed ? A53_HALT_HARMED : look_before_halt(halt);

	if (obstacle)
		return obstacle;

	halt->saved = 0;
	halt->changed = 0;
	halt->failed = false;
	halt->restarts = halt->cti.frames->restarts;
	halt->started_ns = ktime_get_ns();
	WRITE_ONCE(halt->cpu, smp_processor_id());
	obstacle = request_halt(halt);
	if (obstacle) {
		WRITE_ONCE(halt->cpu, -1);
		return obstacle;
	}

	if (!(FIELD_GET(EDSCR_RW, halt->edscr) & BIT(a53_halted_level(halt))))
		obstacle = A53_NOT_AARCH64;
	else if (halt->left_untidy)
		tidy_up(halt);
	else if (halt->edscr & EDSCR_CHANNEL_IN_USE)
		obstacle = A53_DEBUGGER_ACTIVE;
	if (obstacle) {
		a53_end_halt(halt);
		return obstacle;
	}

	halt->edscr &= ~EDSCR_MA;
	if (halt->edscr & EDSCR_ERR)
		debug_write(halt, EDRCR, EDRCR_CSE);
	/* Nothing stale can be in the channel yet, so this needs no check of the lock. */
	a53_halted_register(halt, A53_X30);
	return A53_NO_OBSTACLE;
}

static void put_registers_back(struct a53_halt *halt)
{
	unsigned int reg;

	for_each_set_bit(reg, &halt->changed, A53_REGISTERS) {
		put(halt, is_general(reg) ? encodings[reg] : SCRATCH, halt->values[reg]);
		if (!is_general(reg))
			run(halt, MSR(encodings[reg], SCRATCH), 0);
	}
	check_lock(halt);
}

static bool restart(struct a53_halt *halt)
{
	unsigned int attempt;

	for (attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		a53_cti_request_restart(&halt->cti);
		if (await_status(halt, EDPRSR_SDR, attempt ? MAX_POLLS : MAX_POLLS_FOR_HALT) ||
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

	halt->left_untidy = true;
	if (!a53_debug_safe(frames->state))
		return false;
	halt->harmed |= halt->changed && frames->restarts == halt->restarts;
	tidy_up(halt);
	return false;
}

/* Return: whether nothing had gone wrong before. */
static bool let_go(struct a53_halt *halt)
{
	unsigned int attempt;

	put_registers_back(halt);
	for (attempt = 0; halt->failed && attempt < MAX_ATTEMPTS; attempt++) {
		if (!await_status(halt, EDPRSR_HALTED, 1))
			return note_end_by_others(halt);
		tidy_up(halt);
		put_registers_back(halt);
	}
	if (!restart(halt) || halt->failed)
		halt->harmed = true;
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

	if (halt->harmed)
		return A53_HALT_HARMED;
	return is_sound ? A53_NO_OBSTACLE : A53_HALT_DISTURBED;
}

/* The CPU that holds the lock will never go on, so this does without. */
static int rescue(struct a53_halt *halt)
{
	WRITE_ONCE(halt->cpu, -1);
	a53_cti_end_request(&halt->cti);
	halt->failed = true;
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
		.left_untidy = halt->left_untidy,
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
