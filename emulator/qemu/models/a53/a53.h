/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The PMU and external debug interface of one Armv8-A core, after the Arm ARM
 * (DDI 0487), the Cortex-A53 TRM (DDI 0500) and AMD's UG1087.
 * Documentation/testing.rst lists what is left out. The BQL guards all state.
 */
#ifndef EXTPMU_A53_H
#define EXTPMU_A53_H

#include "cpu.h"
#include "internals.h"
#include "hw/sysbus.h"
#include "qemu/bitmap.h"
#include "qemu/timer.h"
#include "cpregs.h"
#include "a53-control.h"
#include "a53-kinds.h"

#define TYPE_A53_CORE "a53-external"
#define A53_CORE(obj) OBJECT_CHECK(struct a53_core, (obj), TYPE_A53_CORE)

enum a53_mmio { A53_MMIO_DEBUG, A53_MMIO_CTI, A53_MMIO_PMU, A53_MMIO_CONTROL, A53_MMIOS };

#define A53_FRAME_SIZE		0x1000
#define A53_COUNTERS		6
#define A53_CYCLE_COUNTER	31
#define A53_ALL_COUNTERS	0x8000003fu
#define A53_JUNK		0xa5c3e178u
#define A53_JUNK_64		0x5a3c1e87a5c3e178ull
#define A53_WATCHED_SYSREGS	5

/* Offsets in the PMU frame, which also name the system registers' twins. */
enum {
	PMEVCNTR0	= 0x000,
	PMCCNTR_LO	= 0x0f8,
	PMCCNTR_HI	= 0x0fc,
	PMPCSR_LO	= 0x200,
	PMPCSR_HI	= 0x204,
	PMCID1SR	= 0x208,
	PMVIDSR		= 0x20c,
	PMPCSR_ALIAS	= 0x020,	/* the first three repeat this much higher */
	PMCID2SR	= 0x22c,
	PMEVTYPER0	= 0x400,
	PMEVTYPER31	= 0x47c,	/* PMCCFILTR */
	PMCNTENSET	= 0xc00,
	PMCNTENCLR	= 0xc20,
	PMINTENSET	= 0xc40,
	PMINTENCLR	= 0xc60,
	PMOVSCLR	= 0xc80,
	PMSWINC		= 0xca0,
	PMOVSSET	= 0xcc0,
	PMCFGR		= 0xe00,
	PMCR		= 0xe04,
	PMCEID0		= 0xe20,
	PMCEID1		= 0xe24,
	PMITCTRL	= 0xf00,
};

/* Offsets in the debug frame. */
enum {
	DBGDTRRX	= 0x080,
	EDITR		= 0x084,
	EDSCR		= 0x088,
	DBGDTRTX	= 0x08c,
	EDRCR		= 0x090,
	EDPCSR_LO	= 0x0a0,
	EDCIDSR		= 0x0a4,
	EDVIDSR		= 0x0a8,
	EDPCSR_HI	= 0x0ac,
	OSLAR		= 0x300,
	EDPRCR		= 0x310,
	EDPRSR		= 0x314,
	MIDR		= 0xd00,
	EDPFR		= 0xd20,
	EDDFR		= 0xd28,
	DBGCLAIMSET	= 0xfa0,
	DBGCLAIMCLR	= 0xfa4,
};

enum {
	EVENT_SW_INCR		= 0x00,
	EVENT_INST_RETIRED	= 0x08,
	EVENT_EXC_TAKEN		= 0x09,
	EVENT_EXC_RETURN	= 0x0a,
	EVENT_CPU_CYCLES	= 0x11,
	EVENT_MEM_ACCESS	= 0x13,
	EVENT_CHAIN		= 0x1e,
	EVENT_EXC_IRQ		= 0x86,
	EVENT_EXC_FIQ		= 0x87,
};

/* What filters and PC samples see of the running code. */
struct a53_context {
	unsigned int el;
	/* @in_host: with VHE, EL0 belongs to EL2 and not to a guest. */
	bool secure, in_host;
	uint32_t contextidr, contextidr_el2;
	uint16_t vmid;
};

/* The words that a read of a PC sample's low word latches. */
struct a53_sample {
	uint32_t hi, cid, cid2, vid;
};

struct a53_pmu {
	uint32_t pmcr, enabled, interrupt_enabled, overflowed, itctrl;
	uint32_t counter[A53_COUNTERS];
	uint32_t type[A53_CYCLE_COUNTER + 1];
	uint64_t cycles;
	unsigned int prescaler;
};

struct a53_debug {
	bool power_up_request, no_power_down_request;
	uint32_t sticky_status, edscr, claims;
	struct a53_sample sample;
	uint64_t sampled_pc;
	bool pipe_advanced;
	uint64_t insns_at_pipe_clear;
};

struct a53_cti {
	bool locked, enabled, halt_requested;
	uint32_t gate, held_channels, input_enable[8], output_enable[8];
};

struct a53_core;

struct a53_halt {
	/* The CPU's thread has yet to stop; and it must, even with no request from the CTI. */
	bool entering, forced;
	uint64_t dlr, dspsr;
	/* What A53_SLOW_DEBUG has put off, and for how many more accesses. */
	void (*next_step)(struct a53_core *core);
	unsigned int step_delay;
};

struct a53_dcc {
	uint32_t rx, tx, instruction;
	bool rx_full, tx_full;
	/* As EDSCR shows them. */
	uint32_t errors;
};

#define EDSCR_ERR	BIT(6)

#define EDPRSR_SPD	BIT(1)
#define EDPRSR_SR	BIT(3)
#define EDPRSR_SDAD	BIT(8)
#define EDPRSR_SPMAD	BIT(10)
#define EDPRSR_SDR	BIT(11)

struct a53_core {
	SysBusDevice parent;
	MemoryRegion mmio[A53_MMIOS];
	qemu_irq overflow_irq;
	bool interrupting;
	ARMCPU *cpu;
	const struct a53_kind *kind;
	DECLARE_BITMAP(events, A53_EVENT_TOTALS);
	/* The system registers whose writes we watch, and what QEMU does with them. */
	struct {
		const ARMCPRegInfo *reg;
		CPWriteFn *write;
	} watched[A53_WATCHED_SYSREGS];
	/* The SoC's RST_FPD_APU register, which shows each core's resets. */
	uint32_t *apu_resets;

	bool wants_power, powered, in_reset, halted, starting, wakes_on_interrupt;
	bool os_lock, pmu_locked, debug_locked;
	struct a53_pmu pmu;
	struct a53_debug debug;
	struct a53_cti cti;
	struct a53_halt halt;
	struct a53_dcc dcc;

	/* Until an instruction retires in @context, samples are of @old_context. */
	struct a53_context context, old_context;
	uint64_t insns_at_context_change, insns_at_start;
	int exception_in_progress;

	/* For A53_SAMPLES_BRANCH_TARGETS. The CPU's thread updates them without the BQL. */
	uint64_t branch_target, branches_at_target;
	bool follows_branches, took_exception;

	/* How much of the CPU's tally and of its sleep has reached the counters. */
	uint64_t counted[TALLY_KINDS];
	bool asleep;
	int64_t sleep_counted_to;
	QEMUTimer *sleep_overflow_timer;

	/* Those of @switches that say how the firmware maps its memory. Read without the BQL. */
	uint64_t firmware_mapping;

	uint64_t entry, entry_el, entry_aarch32, switches, auth, inject_event;
	uint64_t flip_address, flip_mask, bus_delay_ns;
	uint64_t later_command, later_accesses;
	bool aborts_next_access;
	uint64_t tally[A53_TALLIES];
	uint64_t event_total[A53_EVENT_TOTALS];
};

static inline uint64_t a53_insns(struct a53_core *core)
{
	return qatomic_read(&CPU(core->cpu)->tally.count[TALLY_INSN]);
}

static inline bool a53_running(struct a53_core *core)
{
	return core->powered && !core->in_reset && !core->halted;
}

static inline bool a53_awake(struct a53_core *core)
{
	return a53_running(core) && !CPU(core->cpu)->halted;
}

static inline unsigned int a53_counters(struct a53_core *core)
{
	return core->switches & A53_FOUR_COUNTERS ? 4 : A53_COUNTERS;
}

static inline uint32_t a53_counter_mask(unsigned int event_counters)
{
	return BIT(A53_CYCLE_COUNTER) | (BIT(event_counters) - 1);
}

/* The implementer, the part and the number of counters, as PMCR_EL0 shows them. */
static inline uint32_t a53_pmcr_identity(struct a53_core *core, unsigned int counters)
{
	return deposit32(core->cpu->isar.reset_pmcr_el0, 11, 5, counters);
}

static inline bool a53_noninvasive_debug(struct a53_core *core)
{
	return core->auth & (A53_AUTH_DBGEN | A53_AUTH_NIDEN);
}

static inline bool a53_secure_noninvasive_debug(struct a53_core *core)
{
	return a53_noninvasive_debug(core) && core->auth & (A53_AUTH_SPIDEN | A53_AUTH_SPNIDEN);
}

/* a53-core.c */
void a53_update_context(struct a53_core *core);
void a53_follow_branches(struct a53_core *core);

/* a53-caches.c */
void a53_caches_init(void);
void a53_freeze_memory(struct a53_core *core);
void a53_follow_mapping(struct a53_core *core);

/* a53-power.c */
void a53_power_init(struct a53_core *core);
void a53_leave_reset(struct a53_core *core);
void a53_update_power(struct a53_core *core);
void a53_set_os_lock(struct a53_core *core, bool locked);
void a53_command(struct a53_core *core, enum a53_command command);

/*
 * a53-pmu.c. Whatever changes how the core counts goes between a53_pmu_sync(),
 * which credits what ran under the old settings, and a53_pmu_rearm().
 */
void a53_pmu_sync(struct a53_core *core);
void a53_pmu_rearm(struct a53_core *core);
void a53_pmu_alarm(void *core);
void a53_pmu_reset(struct a53_core *core);
void a53_pmu_count(struct a53_core *core, unsigned int event, uint64_t n);
uint32_t a53_pmu_read(struct a53_core *core, hwaddr offset);
void a53_pmu_write(struct a53_core *core, hwaddr offset, uint32_t value, uint32_t visible);

/* a53-debug.c */
uint32_t a53_debug_read(struct a53_core *core, hwaddr offset);
void a53_debug_write(struct a53_core *core, hwaddr offset, uint32_t value);

/* a53-cti.c */
void a53_cti_reset(struct a53_core *core);
void a53_cti_core_halted(struct a53_core *core);
uint32_t a53_cti_read(struct a53_core *core, hwaddr offset);
void a53_cti_write(struct a53_core *core, hwaddr offset, uint32_t value);

/* a53-halt.c */
void a53_follow_halt_request(struct a53_core *core);
void a53_acknowledge_halt(struct a53_core *core);
void a53_request_restart(struct a53_core *core);
void a53_force_halt(struct a53_core *core);
void a53_leave_debug_state(struct a53_core *core);
void a53_take_step(struct a53_core *core, void (*step)(struct a53_core *core));
void a53_halt_advance(struct a53_core *core);

/* a53-dcc.c */
uint32_t a53_dcc_status(struct a53_core *core);
uint32_t a53_dcc_read(struct a53_core *core, hwaddr offset);
void a53_dcc_write(struct a53_core *core, hwaddr offset, uint32_t value);
void a53_dcc_send(struct a53_core *core, uint64_t value, bool is_wide);
uint64_t a53_dcc_receive(struct a53_core *core, bool is_wide);

/* a53-execute.c */
bool a53_execute(struct a53_core *core, uint32_t insn);

/* a53-sample.c. A register that the core lacks reads as zero. */
bool a53_has_edpcsr(struct a53_core *core);
bool a53_has_pmpcsr(struct a53_core *core);
uint32_t a53_edpcsr_read(struct a53_core *core, hwaddr offset);
uint32_t a53_pmpcsr_read(struct a53_core *core, hwaddr offset);

/* a53-frames.c */
bool a53_double_locked(struct a53_core *core);
bool a53_debug_access_disabled(struct a53_core *core);
bool a53_pmu_access_disabled(struct a53_core *core);
extern const MemoryRegionOps a53_pmu_frame_ops, a53_debug_frame_ops, a53_cti_frame_ops;

/* a53-sysregs.c */
void a53_take_over_sysregs(struct a53_core *core);

/* zynqmp-firmware.c. Return: whether the SMC whose registers are @x was the platform's. */
bool zynqmp_firmware_call(uint64_t *x);

/* a53-control.c */
extern const MemoryRegionOps a53_control_ops;

#endif
