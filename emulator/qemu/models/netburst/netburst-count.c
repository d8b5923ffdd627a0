// SPDX-License-Identifier: GPL-2.0-or-later
/* The way from an event through an ESCR and a CCCR to a counter and its interrupt. */

#include "qemu/osdep.h"
#include "cpu.h"
#include "netburst.h"

#define FSB_ESCR0	0x3a2
#define CRU_ESCR0	0x3b8
#define RAT_ESCR0	0x3bc
#define TBPU_ESCR0	0x3c2
#define CRU_ESCR2	0x3cc

#define GLOBAL_POWER_EVENTS(mask)	{ FSB_ESCR0, 0x13, mask }
#define INSTR_RETIRED(mask)		{ CRU_ESCR0, 0x02, mask }
#define BRANCH_RETIRED(mask)		{ CRU_ESCR2, 0x06, mask }
#define RETIRED_BRANCH_TYPE(mask)	{ TBPU_ESCR0, 0x04, mask }
#define FRONT_END_EVENT(mask)		{ CRU_ESCR2, 0x08, mask }
#define UOP_TYPE_SELECT			0x02

static const struct {
	int kind;
	struct netburst_event event;
} executed[] = {
	{ TALLY_INSN,				GLOBAL_POWER_EVENTS(0x01) },
	{ TALLY_INSN,				INSTR_RETIRED(0x01) },
	{ TALLY_X86_CONDITIONAL_UNTAKEN,	BRANCH_RETIRED(0x01) },
	{ TALLY_X86_CONDITIONAL_TAKEN,		BRANCH_RETIRED(0x04) },
	{ TALLY_X86_JUMP,			BRANCH_RETIRED(0x04) },
	{ TALLY_X86_INDIRECT_JUMP,		BRANCH_RETIRED(0x04) },
	{ TALLY_X86_CALL,			BRANCH_RETIRED(0x04) },
	{ TALLY_X86_INDIRECT_CALL,		BRANCH_RETIRED(0x04) },
	{ TALLY_X86_RETURN,			BRANCH_RETIRED(0x04) },
	{ TALLY_X86_CONDITIONAL_UNTAKEN,	RETIRED_BRANCH_TYPE(0x02) },
	{ TALLY_X86_CONDITIONAL_TAKEN,		RETIRED_BRANCH_TYPE(0x02) },
	{ TALLY_X86_INDIRECT_JUMP,		RETIRED_BRANCH_TYPE(0x10) },
	{ TALLY_X86_CALL,			RETIRED_BRANCH_TYPE(0x04) },
	{ TALLY_X86_INDIRECT_CALL,		RETIRED_BRANCH_TYPE(0x14) },
	{ TALLY_X86_RETURN,			RETIRED_BRANCH_TYPE(0x18) },
};

/* The first ESCR of each pair, by group of counters and ESCR select. */
static const uint16_t wiring[][8] = {
	{ 0x3b2, 0x3b4, 0x3aa, 0x3b6, 0x3ac, 0x3c8, 0x3a2, 0x3a0 },	/* BPU */
	{ 0x3c0, 0x3c4, 0x3c2 },					/* MS */
	{ 0x3a6, 0x3a4, 0x3ae, 0x3b0, 0, 0x3a8 },			/* FLAME */
	{ 0x3ba, 0x3ca, 0x3bc, 0x3be, 0x3b8, 0x3cc, 0x3e0 },		/* IQ */
};

static int number_of(struct netburst_thread *thread)
{
	return thread - thread->core->threads;
}

static bool is_running(struct netburst_counter *counter)
{
	return FIELD_EX64(counter->cccr, CCCR, ENABLE) &&
	       FIELD_EX64(counter->cccr, CCCR, ACTIVE_THREAD) == 3;
}

static bool escr_matches(struct netburst_thread *thread, unsigned int address,
			 const struct netburst_event *event)
{
	uint64_t escr = thread->core->escrs[address - NETBURST_FIRST_ESCR];
	uint64_t level = thread->in_user_mode ? R_ESCR_T0_USR_MASK : R_ESCR_T0_OS_MASK;

	return escr & (level >> 2 * number_of(thread)) &&
	       FIELD_EX64(escr, ESCR, SELECT) == event->select &&
	       FIELD_EX64(escr, ESCR, MASK) & event->mask;
}

static bool reaches_counter(struct netburst_thread *thread, int n,
			    const struct netburst_event *event)
{
	int select = FIELD_EX64(thread->core->counters[n].cccr, CCCR, ESCR_SELECT);
	unsigned int first = wiring[MIN(n / 4, 3)][select];
	bool second = n < 16 ? n & 2 : n & 1;

	return first && first == event->first_escr && escr_matches(thread, first + second, event);
}

/* Return: a mask of the tally's kinds that now reach counter @n. */
static unsigned int kinds_reaching(struct netburst_thread *thread, int n)
{
	unsigned int kinds = 0;

	for (int i = 0; i < ARRAY_SIZE(executed); i++)
		if (reaches_counter(thread, n, &executed[i].event))
			kinds |= BIT(executed[i].kind);
	return kinds;
}

static bool counts_quiet_cycles(struct netburst_counter *counter)
{
	return FIELD_EX64(counter->cccr, CCCR, COMPARE) &&
	       FIELD_EX64(counter->cccr, CCCR, COMPLEMENT);
}

/* No cycle has more than one event, so only a threshold of 0 is ever exceeded. */
static void advance(struct netburst_counter *counter, uint64_t events, uint64_t cycles)
{
	if (FIELD_EX64(counter->cccr, CCCR, COMPARE) && FIELD_EX64(counter->cccr, CCCR, THRESHOLD))
		events = 0;
	if (counts_quiet_cycles(counter))
		events = cycles - MIN(events, cycles);
	if (!events)
		return;

	counter->value += events;
	if (counter->value > NETBURST_COUNTER_RANGE ||
	    counter->cccr & (R_CCCR_OVF_MASK | R_CCCR_FORCE_OVF_MASK))
		counter->requests_interrupt = true;
	if (counter->value >= NETBURST_COUNTER_RANGE || counter->requests_interrupt)
		counter->cccr |= R_CCCR_OVF_MASK;
	counter->value %= NETBURST_COUNTER_RANGE;
}

static void count_executed(struct netburst_thread *thread)
{
	uint64_t fresh[TALLY_KINDS];

	for (int kind = 0; kind < TALLY_KINDS; kind++) {
		fresh[kind] = qatomic_read(&thread->cpu->tally.count[kind]) - thread->counted[kind];
		thread->counted[kind] += fresh[kind];
	}
	for (int n = 0; n < NETBURST_COUNTERS; n++) {
		struct netburst_counter *counter = &thread->core->counters[n];
		uint64_t events = 0;

		if (!is_running(counter))
			continue;
		for (unsigned int kinds = kinds_reaching(thread, n); kinds; kinds &= kinds - 1)
			events += fresh[ctz32(kinds)];
		advance(counter, events, fresh[TALLY_INSN]);
	}
}

/* The request is a level: unmasking the APIC's entry too early fires it again. */
static void raise_interrupt(struct netburst_thread *thread)
{
	for (int n = 0; n < NETBURST_COUNTERS; n++) {
		struct netburst_counter *counter = &thread->core->counters[n];

		if (counter->requests_interrupt &&
		    counter->cccr & (R_CCCR_OVF_PMI_T0_MASK << number_of(thread)))
			apic_deliver_pmi(X86_CPU(thread->cpu)->apic_state);
	}
}

void netburst_sync(struct netburst_core *core)
{
	for (int i = 0; i < core->thread_count; i++)
		count_executed(&core->threads[i]);
	for (int i = 0; i < core->thread_count; i++)
		raise_interrupt(&core->threads[i]);
}

/* Lowers @limit so that the alarm comes no later than counter @n's interrupt. */
static void limit_by_counter(struct netburst_thread *thread, int n, uint64_t *limit)
{
	struct netburst_counter *counter = &thread->core->counters[n];
	unsigned int kinds = kinds_reaching(thread, n);
	uint64_t left = NETBURST_COUNTER_RANGE + 1 - counter->value;

	if (counts_quiet_cycles(counter))
		kinds = BIT(TALLY_INSN);
	if (counter->cccr & (R_CCCR_OVF_MASK | R_CCCR_FORCE_OVF_MASK))
		left = 1;
	for (int kind = 0; kind < TALLY_KINDS; kind++)
		if (kinds & BIT(kind))
			limit[kind] = MIN(limit[kind], thread->counted[kind] +
					  DIV_ROUND_UP(left, ctpop32(kinds)));
}

void netburst_rearm(struct netburst_core *core)
{
	for (int i = 0; i < core->thread_count; i++) {
		struct netburst_thread *thread = &core->threads[i];
		uint64_t limit[TALLY_KINDS];

		memset(limit, 0xff, sizeof(limit));
		for (int n = 0; n < NETBURST_COUNTERS; n++)
			if (is_running(&core->counters[n]) && !core->counters[n].requests_interrupt)
				limit_by_counter(thread, n, limit);
		tally_set_limits(thread->cpu, limit);
	}
}

void netburst_update(struct netburst_core *core)
{
	netburst_sync(core);
	netburst_rearm(core);
}

static bool is_tagged(struct netburst_thread *thread, const struct netburst_event *uop)
{
	struct netburst_core *core = thread->core;

	if (!(core->switches & NETBURST_TAGGING_NEEDS_COUNTER))
		return escr_matches(thread, RAT_ESCR0, uop) ||
		       escr_matches(thread, RAT_ESCR0 + 1, uop);

	for (int n = 0; n < NETBURST_COUNTERS; n++)
		if (is_running(&core->counters[n]) && reaches_counter(thread, n, uop))
			return true;
	return false;
}

void netburst_inject(struct netburst_thread *thread, uint64_t events)
{
	static const struct netburst_event tagged_uop_retires = FRONT_END_EVENT(0x01);
	const struct netburst_event *event = &thread->to_inject;
	struct netburst_core *core = thread->core;

	if (event->first_escr == RAT_ESCR0 && event->select == UOP_TYPE_SELECT) {
		if (!is_tagged(thread, event))
			return;
		event = &tagged_uop_retires;
	}

	netburst_sync(core);
	for (int n = 0; n < NETBURST_COUNTERS; n++)
		if (is_running(&core->counters[n]) && reaches_counter(thread, n, event))
			advance(&core->counters[n], events, 0);
	netburst_update(core);
}
