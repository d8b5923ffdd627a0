// SPDX-License-Identifier: GPL-2.0-or-later
/* The counters behind both the PMU frame and the system registers. */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "a53.h"
#include "a64-tally.h"
#include "turns.h"

#define PMCR_E		BIT(0)
#define PMCR_P		BIT(1)
#define PMCR_C		BIT(2)
#define PMCR_D		BIT(3)
#define PMCR_DP		BIT(5)
#define PMCR_LC		BIT(6)
#define PMCR_STORED	0x79

#define FILTER_P	31
#define FILTER_U	30
#define FILTER_NSK	29
#define FILTER_NSU	28
#define FILTER_NSH	27
#define FILTER_M	26
#define FILTER_MASK	0xfc000000u
#define EVENT_MASK	0x3ffu

#define CLOCKS_PER_DIVIDED_TICK 64
#define WRAP BIT_ULL(32)

/*
 * The events that execution gives. An instruction takes one cycle, which makes
 * a 1 GHz core under -icount shift=0. Nothing is speculative.
 */
static const struct {
	unsigned int event, kind;
} sources[] = {
	{ 0x06, TALLY_LOAD },			/* LD_RETIRED */
	{ 0x07, TALLY_STORE },			/* ST_RETIRED */
	{ EVENT_INST_RETIRED, TALLY_INSN },
	{ 0x0b, TALLY_A64_CONTEXTIDR_WRITE },	/* CID_WRITE_RETIRED */
	{ 0x0c, TALLY_BRANCH_TAKEN },		/* PC_WRITE_RETIRED */
	{ 0x0d, TALLY_BRANCH_DIRECT },		/* BR_IMMED_RETIRED */
	{ 0x0e, TALLY_RETURN },			/* BR_RETURN_RETIRED */
	{ EVENT_CPU_CYCLES, TALLY_INSN },
	{ EVENT_MEM_ACCESS, TALLY_LOAD },
	{ EVENT_MEM_ACCESS, TALLY_STORE },
	{ 0x1b, TALLY_INSN },			/* INST_SPEC */
	{ 0x70, TALLY_LOAD },			/* LD_SPEC */
	{ 0x71, TALLY_STORE },			/* ST_SPEC */
	{ 0x7a, TALLY_BRANCH_INDIRECT },	/* BR_INDIRECT_SPEC */
	{ 0xc9, TALLY_BRANCH_CONDITIONAL },	/* BR_COND */
};

/* Removes the lowest counter from @mask, and returns its number. */
static unsigned int next_counter(uint32_t *mask)
{
	unsigned int n = ctz32(*mask);

	*mask &= *mask - 1;
	return n;
}

static bool filter_passes(const struct a53_context *context, uint32_t filter)
{
	bool p = extract32(filter, FILTER_P, 1), u = extract32(filter, FILTER_U, 1);

	switch (context->el) {
	case 0:
		return context->secure ? !u : u == extract32(filter, FILTER_NSU, 1);
	case 1:
		return context->secure ? !p : p == extract32(filter, FILTER_NSK, 1);
	case 2:
		return extract32(filter, FILTER_NSH, 1);
	default:
		return p == extract32(filter, FILTER_M, 1);
	}
}

static bool is_counting(struct a53_core *core, unsigned int n)
{
	CPUARMState *env = &core->cpu->env;
	struct a53_pmu *pmu = &core->pmu;
	bool is_cycles = n == A53_CYCLE_COUNTER;
	bool reserved_for_el2 = !is_cycles && n >= (env->cp15.mdcr_el2 & MDCR_HPMN);
	bool master = reserved_for_el2 ? env->cp15.mdcr_el2 & MDCR_HPME : pmu->pmcr & PMCR_E;
	bool prohibited = core->context.secure && !(env->cp15.mdcr_el3 & MDCR_SPME) &&
			  !a53_secure_noninvasive_debug(core);

	if (prohibited && (!is_cycles || pmu->pmcr & PMCR_DP))
		return false;
	return a53_running(core) && master && pmu->enabled & BIT(n) &&
	       filter_passes(&core->context, pmu->type[n]);
}

static unsigned int selected_event(struct a53_pmu *pmu, unsigned int n)
{
	return n == A53_CYCLE_COUNTER ? EVENT_CPU_CYCLES : pmu->type[n] & EVENT_MASK;
}

static bool cycles_are_divided(struct a53_pmu *pmu)
{
	return (pmu->pmcr & (PMCR_D | PMCR_LC)) == PMCR_D;
}

static void advance_cycles(struct a53_pmu *pmu, uint64_t ticks)
{
	uint64_t old = pmu->cycles;

	if (cycles_are_divided(pmu)) {
		ticks += pmu->prescaler;
		pmu->prescaler = ticks % CLOCKS_PER_DIVIDED_TICK;
		ticks /= CLOCKS_PER_DIVIDED_TICK;
	}
	pmu->cycles += ticks;
	if (pmu->pmcr & PMCR_LC ? pmu->cycles < old : pmu->cycles / WRAP != old / WRAP)
		pmu->overflowed |= BIT(A53_CYCLE_COUNTER);
}

static void advance(struct a53_core *core, unsigned int n, uint64_t events)
{
	struct a53_pmu *pmu = &core->pmu;
	uint64_t sum;

	if (n == A53_CYCLE_COUNTER) {
		advance_cycles(pmu, events);
		return;
	}

	sum = pmu->counter[n] + events;
	pmu->counter[n] = sum;
	if (sum < WRAP)
		return;
	pmu->overflowed |= BIT(n);
	if (n % 2 == 0 && selected_event(pmu, n + 1) == EVENT_CHAIN && is_counting(core, n + 1))
		advance(core, n + 1, sum / WRAP);
}

static void count_on(struct a53_core *core, uint32_t counters, unsigned int event, uint64_t events)
{
	if (!test_bit(event, core->events))
		return;
	core->event_total[event] += events;
	for (counters &= core->pmu.enabled; counters;) {
		unsigned int n = next_counter(&counters);

		if (selected_event(&core->pmu, n) == event && is_counting(core, n))
			advance(core, n, events);
	}
}

void a53_pmu_count(struct a53_core *core, unsigned int event, uint64_t n)
{
	count_on(core, A53_ALL_COUNTERS, event, n);
}

static bool cycles_run_asleep(struct a53_core *core)
{
	return core->asleep && core->switches & A53_WFI_CYCLES_RUN;
}

void a53_pmu_sync(struct a53_core *core)
{
	uint64_t fresh[TALLY_KINDS];

	for (int kind = 0; kind < TALLY_KINDS; kind++) {
		fresh[kind] = qatomic_read(&CPU(core->cpu)->tally.count[kind]) -
			      core->counted[kind];
		core->counted[kind] += fresh[kind];
	}
	for (int i = 0; i < ARRAY_SIZE(sources); i++)
		if (fresh[sources[i].kind])
			a53_pmu_count(core, sources[i].event, fresh[sources[i].kind]);
	if (core->switches & A53_BRANCHES_OVERCOUNT)
		a53_pmu_count(core, EVENT_INST_RETIRED, fresh[TALLY_BRANCH_DIRECT]);

	/* A virtual interrupt wakes the core without passing by us. */
	if (fresh[TALLY_INSN])
		core->asleep = false;
	if (cycles_run_asleep(core)) {
		int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

		a53_pmu_count(core, EVENT_CPU_CYCLES, now - core->sleep_counted_to);
		core->sleep_counted_to = now;
	}
}

static uint64_t events_to_wrap(struct a53_pmu *pmu, unsigned int n)
{
	uint64_t ticks;

	if (n != A53_CYCLE_COUNTER)
		return WRAP - pmu->counter[n];
	ticks = WRAP - pmu->cycles % WRAP;
	return cycles_are_divided(pmu) ? ticks * CLOCKS_PER_DIVIDED_TICK - pmu->prescaler : ticks;
}

static void drive_interrupt(struct a53_core *core)
{
	struct a53_pmu *pmu = &core->pmu;
	bool level = pmu->pmcr & PMCR_E && pmu->overflowed & pmu->interrupt_enabled &&
		     !(core->switches & A53_OVERFLOW_IRQ_CUT);

	qemu_set_irq(core->overflow_irq, level);
	/* On silicon, the CPU that takes it does not wait for this one. */
	if (level && !core->interrupting)
		turns_hand_over();
	core->interrupting = level;
}

/* Drives the interrupt, and asks for an alarm no later than the next wrap. */
void a53_pmu_rearm(struct a53_core *core)
{
	struct a53_pmu *pmu = &core->pmu;
	uint64_t limit[TALLY_KINDS], cycles_left = WRAP;

	memset(limit, 0xff, sizeof(limit));
	for (uint32_t left = pmu->enabled; left;) {
		unsigned int n = next_counter(&left), event = selected_event(pmu, n);
		uint64_t to_wrap = events_to_wrap(pmu, n);

		if (!is_counting(core, n))
			continue;
		if (event == EVENT_CPU_CYCLES)
			cycles_left = MIN(cycles_left, to_wrap);
		/* Two sources feed it, and each may give half. */
		if (event == EVENT_MEM_ACCESS)
			to_wrap = DIV_ROUND_UP(to_wrap, 2);
		for (int i = 0; i < ARRAY_SIZE(sources); i++) {
			unsigned int kind = sources[i].kind;

			if (sources[i].event == event)
				limit[kind] = MIN(limit[kind], core->counted[kind] + to_wrap);
		}
	}
	if (memcmp(limit, CPU(core->cpu)->tally.limit, sizeof(limit)))
		tally_set_limits(CPU(core->cpu), limit);
	if (cycles_run_asleep(core))
		timer_mod(core->sleep_overflow_timer, core->sleep_counted_to + cycles_left);

	drive_interrupt(core);
}

void a53_pmu_alarm(void *core)
{
	a53_pmu_sync(core);
	a53_pmu_rearm(core);
}

/* The architecture promises PMCR.E = 0 and no more. */
void a53_pmu_reset(struct a53_core *core)
{
	uint32_t unknown = core->switches & A53_UNKNOWN_IS_JUNK ? A53_JUNK | 0x3f : 0;
	struct a53_pmu *pmu = &core->pmu;

	*pmu = (struct a53_pmu) {
		.pmcr = unknown & PMCR_STORED & ~PMCR_E,
		.enabled = unknown & A53_ALL_COUNTERS,
		.interrupt_enabled = unknown & A53_ALL_COUNTERS,
		.overflowed = unknown & A53_ALL_COUNTERS,
		.cycles = (uint64_t)unknown << 32 | unknown,
		.type[A53_CYCLE_COUNTER] = unknown & FILTER_MASK,
	};
	for (int n = 0; n < A53_COUNTERS; n++) {
		pmu->counter[n] = rol32(unknown, n);
		pmu->type[n] = ror32(unknown, n) & (FILTER_MASK | EVENT_MASK);
	}
}

static uint64_t common_events(struct a53_core *core)
{
	/* The sources disagree about the Cortex-A53's. */
	if (core->kind == a53_find_kind("cortex-a53"))
		return core->switches & A53_RK3399_PMCEID ? 0x67ffbfff : 0x163ffffff;
	return core->events[0];
}

static bool is_missing_counter(struct a53_core *core, hwaddr offset)
{
	unsigned int n = offset < PMEVTYPER0 ? offset / 8 : (offset - PMEVTYPER0) / 4;

	return n >= a53_counters(core) && n < A53_COUNTERS;
}

uint32_t a53_pmu_read(struct a53_core *core, hwaddr offset)
{
	uint32_t counters = a53_counter_mask(a53_counters(core));
	struct a53_pmu *pmu = &core->pmu;

	a53_pmu_alarm(core);
	if (is_missing_counter(core, offset))
		return 0;
	switch (offset) {
	case PMEVCNTR0 ... PMEVCNTR0 + 8 * A53_COUNTERS - 1:
		return offset % 8 ? 0 : pmu->counter[offset / 8];
	case PMCCNTR_LO:
		return pmu->cycles;
	case PMCCNTR_HI:
		return pmu->cycles >> 32;
	case PMEVTYPER0 ... PMEVTYPER31:
		return pmu->type[(offset - PMEVTYPER0) / 4];
	case PMCNTENSET:
	case PMCNTENCLR:
		return pmu->enabled & counters;
	case PMINTENSET:
	case PMINTENCLR:
		return pmu->interrupt_enabled & counters;
	case PMOVSSET:
	case PMOVSCLR:
		return pmu->overflowed & counters;
	case PMCFGR:
		return 0x0001ff00 | a53_counters(core);
	case PMCR:
		return pmu->pmcr;
	case PMCEID0:
		return common_events(core);
	case PMCEID1:
		return common_events(core) >> 32;
	case PMITCTRL:
		return pmu->itctrl;
	}
	return 0;
}

static void write_pmcr(struct a53_pmu *pmu, uint32_t value, uint32_t visible)
{
	pmu->pmcr = value & PMCR_STORED;
	if (value & PMCR_C)
		pmu->cycles = 0;
	for (int n = 0; n < A53_COUNTERS; n++)
		if (value & PMCR_P && visible & BIT(n))
			pmu->counter[n] = 0;
}

/* @visible is the mask of the counters that the writer may reach. */
void a53_pmu_write(struct a53_core *core, hwaddr offset, uint32_t value, uint32_t visible)
{
	struct a53_pmu *pmu = &core->pmu;
	uint32_t bits = value & visible;

	a53_pmu_sync(core);
	switch (offset) {
	case PMEVCNTR0 ... PMEVCNTR0 + 8 * A53_COUNTERS - 1:
		if (offset % 8 == 0)
			pmu->counter[offset / 8] = value;
		break;
	case PMCCNTR_LO:
	case PMCCNTR_HI:
		pmu->cycles = deposit64(pmu->cycles, 8 * (offset - PMCCNTR_LO), 32, value);
		break;
	case PMEVTYPER0 ... PMEVTYPER0 + 4 * A53_COUNTERS - 1:
		pmu->type[(offset - PMEVTYPER0) / 4] = value & (FILTER_MASK | EVENT_MASK);
		break;
	case PMEVTYPER31:
		pmu->type[A53_CYCLE_COUNTER] = value & FILTER_MASK;
		break;
	case PMCNTENSET:
		pmu->enabled |= bits;
		break;
	case PMCNTENCLR:
		pmu->enabled &= ~bits;
		break;
	case PMINTENSET:
		pmu->interrupt_enabled |= bits;
		break;
	case PMINTENCLR:
		pmu->interrupt_enabled &= ~bits;
		break;
	case PMOVSSET:
		pmu->overflowed |= bits;
		break;
	case PMOVSCLR:
		pmu->overflowed &= ~bits;
		break;
	case PMSWINC:
		count_on(core, bits, EVENT_SW_INCR, 1);
		break;
	case PMCR:
		write_pmcr(pmu, value, visible);
		break;
	case PMITCTRL:
		pmu->itctrl = value & 1;
		break;
	}
	a53_pmu_rearm(core);
}
