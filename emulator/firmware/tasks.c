// SPDX-License-Identifier: GPL-2.0
/*
 * Tasks with known shares of the time, in the variables of the RTOS that the header
 * RTOS imitates. A task switch is only a store and a call. In percent:
 *
 *	control	30, of which 10 in copy()	interrupts	10
 *	logger	20, of which 15 in copy()	idle		40, spinning
 *
 * HOOK		sets CONTEXTIDR
 * CPUS, CPU	make it one CPU of an SMP build
 * BARE		leaves out whatever an RTOS need not have; FreeRTOS then has no time in interrupts
 * CHURN	gives the logger's block to "even" and "odd" in turn
 * WAIT		has the controller wait for ever, in its tenth round, with interrupts on
 * HOSTILE	gives the logger's time to a bad name, to one with no end, and to bad pointers
 * HANG_MS	after that long, runs a rare task for 1 ms, and then hangs with interrupts off
 */

#include "runtime.h"

#ifndef CPUS
#define CPUS	1
#define CPU	0
#endif

#define store(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)

#include RTOS

#define TIMER_ENABLE		1
#define TICK_US			1000
#define STARTUP_US		10000
#define TURNS_PER_PERCENT	161

/* For --watch. The current is -5 in the controller, 10 in the logger, and otherwise 0. */
struct {
	enum { STOPPED, RUNNING = 3 } state;
	float speed;
	short current[2];
} motor;

static TASK control_block, other_blocks[2];

/* QEMU runs these no-ops faster than as many instructions of spin(). */
static __always_inline void work(__u64 turns)
{
	while (turns--)
		asm volatile(".rept 15; nop; .endr");
}

static __always_inline void work_for(__u64 us)
{
	for (__u64 end = now() + ticks_from_us(us); now() < end;)
		work(100);
}

/* The handler uses no floating point, so those registers need no saving. */
asm(".text\n"
	".global irq_entry\n"
	".type irq_entry, %function\n"
	"irq_entry:\n"
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30\n"
	"str x\\n, [sp, #-16]!\n"
	".endr\n"
	"bl timer_interrupt\n"
	".irp n, 30, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0\n"
	"ldr x\\n, [sp], #16\n"
	".endr\n"
	"eret\n"
	".size irq_entry, . - irq_entry");

void timer_interrupt(void)
{
	__u32 id = __atomic_load_n((__u32 *)(GICC_BASE + GICC_IAR), __ATOMIC_ACQUIRE);

#ifdef NESTING
	store(NESTING, 1);
	store(TICK, TICK + 1);
	work_for(TICK_US / 10);
	store(NESTING, 0);
#endif
	write_sysreg(cntv_cval_el0, read_sysreg(cntv_cval_el0) + ticks_from_us(TICK_US));
	store(*(__u32 *)(GICC_BASE + GICC_EOIR), id);
}

void copy_name(char *to, const char *name, int size)
{
	for (int i = 0; i < size; i++)
		store(to[i], *name ? *name++ : 0);
}

void HOOK_FUNCTION(TASK *task)
{
#ifdef HOOK
	write_sysreg(contextidr_el1, task);
#endif
}

static void switch_to(TASK *task, short current)
{
	store(CURRENT, task);
	store(motor.current[1], current);
	if (task)
		HOOK_FUNCTION(task);
}

static void copy(__u64 percent)
{
	work(percent * TURNS_PER_PERCENT);
}

static void regulate(void)
{
	work(20 * TURNS_PER_PERCENT);
}

static void format(void)
{
	work(5 * TURNS_PER_PERCENT);
}

static void IDLE_FUNCTION(void)
{
	work(40 * TURNS_PER_PERCENT);
}

#ifdef HANG_MS
static TASK repair_block;
static int sensor_is_ready;

static void self_test(void)
{
	work_for(1000);
}

static void recalibrate(void)
{
	work_for(1000);
}

static int read_sensor(void)
{
	return __atomic_load_n(&sensor_is_ready, __ATOMIC_RELAXED);
}

static void wait_for_sensor(void)
{
	while (!read_sensor())
		asm volatile(".rept 40; nop; .endr");
}

/* The task also runs near the start, so that it is no stranger when it matters. */
static void take_rare_path(unsigned int round)
{
	static __u64 due;

	if (!round) {
		due = now() + ticks_from_us(HANG_MS * 1000);
		set_name(&repair_block, "repair");
		switch_to(&repair_block, 0);
		self_test();
	} else if (now() >= due) {
		switch_to(&repair_block, 99);
		recalibrate();
		switch_to(&control_block, -5);
		asm volatile("msr daifset, #2");
		wait_for_sensor();
	}
}
#endif

static TASK *next_logger(unsigned int round)
{
	TASK *task = other_blocks;

#ifdef CHURN
	set_name(task, round % 2 ? "odd" : "even");
#endif
#ifdef HOSTILE
	set_name(task, round % 2 ? "\033[2J\"a,b\n\x9b" :
	     "a name that goes on for longer than any block has room for it");
	if (round % 4 == 2)
		return (TASK *)((char *)task + 1);
	if (round % 4 == 3)
		return (TASK *)(GICC_BASE + GICC_IAR - 4);
#endif
	return task;
}

static TASK *start_scheduler(void)
{
	TASK *idle_task = 0;

	set_name(&control_block, "control");
	set_name(&other_blocks[0], "logger");
#ifdef IDLE_NAME
	idle_task = &other_blocks[1];
	set_name(idle_task, IDLE_NAME);
#endif
#ifdef IDLE_HANDLE
	store(IDLE_HANDLE, idle_task);
#endif
	store(CURRENT, &control_block);
	work_for(STARTUP_US);
#ifdef STARTED
	store(STARTED, 1);
#endif
#ifdef NESTING
	store(NESTING, 0);
#endif

	write_sysreg(cntv_cval_el0, now());
	write_sysreg(cntv_ctl_el0, TIMER_ENABLE);
	store(*(__u32 *)(GICD_BASE + GICD_ISENABLER), 1 << TIMER_PPI);
	asm volatile("msr daifclr, #2");
	return idle_task;
}

int main(void)
{
	TASK *idle_task;

	motor.speed = 2.5;
	idle_task = start_scheduler();
	store(motor.state, RUNNING);

	for (unsigned int round = 0;; round++) {
#ifdef HANG_MS
		take_rare_path(round);
#endif
		switch_to(&control_block, -5);
#ifdef WAIT
		while (round == 9)
			work(1);
#endif
		regulate();
		copy(10);
		switch_to(next_logger(round), 10);
		format();
		copy(15);
		switch_to(idle_task, 0);
		IDLE_FUNCTION();
	}
}
