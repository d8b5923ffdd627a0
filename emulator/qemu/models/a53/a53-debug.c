// SPDX-License-Identifier: GPL-2.0-or-later
/* The debug frame's own registers: status and power requests. */

#include "qemu/osdep.h"
#include "a53.h"

#define EDPRSR_PU	BIT(0)
#define EDPRSR_R	BIT(2)
#define EDPRSR_HALTED	BIT(4)
#define EDPRSR_OSLK	BIT(5)
#define EDPRSR_DLK	BIT(6)
#define EDPRSR_EDAD	BIT(7)
#define EDPRSR_EPMAD	BIT(9)

#define EDPRCR_CORENPDRQ	BIT(0)
#define EDPRCR_CWRR		BIT(1)
#define EDPRCR_COREPURQ		BIT(3)

#define EDSCR_WRITABLE		0x00f04000
#define EDSCR_PIPEADV		BIT(25)
#define EDRCR_CSE		BIT(2)
#define EDRCR_CSPA		BIT(3)

static uint32_t read_edprsr(struct a53_core *core)
{
	uint32_t *sticky = &core->debug.sticky_status;
	uint32_t status = *sticky, unknown = 0;

	status |= core->powered ? EDPRSR_PU : 0;
	status |= core->in_reset ? EDPRSR_R : 0;
	status |= core->halted ? EDPRSR_HALTED : 0;
	status |= core->os_lock ? EDPRSR_OSLK : 0;
	status |= a53_double_locked(core) ? EDPRSR_DLK : 0;
	status |= a53_debug_access_disabled(core) ? EDPRSR_EDAD : 0;
	status |= a53_pmu_access_disabled(core) ? EDPRSR_EPMAD : 0;

	if (!core->powered)
		unknown = 0xffc;
	else if (status & EDPRSR_DLK)
		unknown = 0xfac;
	else if (core->in_reset)
		unknown = 0xfa0;

	if (!core->debug_locked && core->powered && !(status & EDPRSR_DLK))
		*sticky = core->in_reset ? EDPRSR_SR : 0;

	/* The most misleading junk is the opposite of the truth. */
	return core->switches & A53_UNKNOWN_IS_JUNK ? status ^ unknown : status & ~unknown;
}

/*
 * A real core that is awake retires something between any two bus accesses,
 * even where the emulator has not let it run.
 */
static uint32_t read_edscr(struct a53_core *core)
{
	struct a53_debug *debug = &core->debug;

	debug->pipe_advanced |= a53_awake(core) || a53_insns(core) != debug->insns_at_pipe_clear;
	return debug->edscr | a53_dcc_status(core) | (debug->pipe_advanced ? EDSCR_PIPEADV : 0);
}

/* CORENPDRQ and CWRR are in the core's power domain, and behind both of its locks. */
static bool edprcr_core_bits_reachable(struct a53_core *core)
{
	return core->powered && !core->os_lock && !a53_double_locked(core);
}

static uint32_t read_edprcr(struct a53_core *core)
{
	bool no_power_down = core->debug.no_power_down_request;

	if (!edprcr_core_bits_reachable(core))
		no_power_down = core->switches & A53_UNKNOWN_IS_JUNK && !no_power_down;
	return (core->debug.power_up_request ? EDPRCR_COREPURQ : 0) |
	       (no_power_down ? EDPRCR_CORENPDRQ : 0);
}

uint32_t a53_debug_read(struct a53_core *core, hwaddr offset)
{
	struct a53_debug *debug = &core->debug;

	switch (offset) {
	case DBGDTRRX:
	case DBGDTRTX:
		return a53_dcc_read(core, offset);
	case EDSCR:
		return read_edscr(core);
	case EDPCSR_LO ... EDPCSR_HI:
		return a53_edpcsr_read(core, offset);
	case EDPRCR:
		return read_edprcr(core);
	case EDPRSR:
		return read_edprsr(core);
	case MIDR:
		return core->cpu->midr;
	case EDDFR:
		return core->cpu->isar.id_aa64dfr0;
	case EDPFR:
		return core->cpu->isar.id_aa64pfr0;
	case DBGCLAIMSET:
		return 0xff;
	case DBGCLAIMCLR:
		return debug->claims;
	}
	return 0;
}

static void write_edprcr(struct a53_core *core, uint32_t value)
{
	a53_pmu_sync(core);
	core->debug.power_up_request = value & EDPRCR_COREPURQ;
	if (edprcr_core_bits_reachable(core)) {
		core->debug.no_power_down_request = value & EDPRCR_CORENPDRQ;
		if (value & EDPRCR_CWRR)
			a53_command(core, A53_START);
	}
	a53_update_power(core);
	a53_pmu_rearm(core);
}

void a53_debug_write(struct a53_core *core, hwaddr offset, uint32_t value)
{
	struct a53_debug *debug = &core->debug;

	switch (offset) {
	case DBGDTRRX:
	case DBGDTRTX:
	case EDITR:
		a53_dcc_write(core, offset, value);
		break;
	case EDSCR:
		debug->edscr = value & EDSCR_WRITABLE;
		break;
	case EDRCR:
		if (value & EDRCR_CSE)
			core->dcc.errors = 0;
		if (value & EDRCR_CSPA) {
			debug->pipe_advanced = false;
			debug->insns_at_pipe_clear = a53_insns(core);
		}
		break;
	case OSLAR:
		a53_set_os_lock(core, value & 1);
		break;
	case EDPRCR:
		write_edprcr(core, value);
		break;
	case DBGCLAIMSET:
		debug->claims |= value & 0xff;
		break;
	case DBGCLAIMCLR:
		debug->claims &= ~value;
		break;
	}
}
