// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A core's cross-trigger interface (CTI), and the matrix that joins the four, after
 * chapter H5 of the Arm ARM. Of the triggers, only halting and restarting are wired.
 */

#include "qemu/osdep.h"
#include "a53.h"

enum {
	CTICONTROL	= 0x000,
	CTIINTACK	= 0x010,
	CTIAPPSET	= 0x014,
	CTIAPPCLEAR	= 0x018,
	CTIAPPPULSE	= 0x01c,
	CTIINEN0	= 0x020,
	CTIINEN7	= 0x03c,
	CTIOUTEN0	= 0x0a0,
	CTIOUTEN7	= 0x0bc,
	CTITRIGOUTSTATUS = 0x134,
	CTICHOUTSTATUS	= 0x13c,
	CTIGATE		= 0x140,
};

#define ALL_CHANNELS 0xf

enum { INPUT_HALTED };
enum { OUTPUT_HALT, OUTPUT_RESTART };

void a53_cti_reset(struct a53_core *core)
{
	core->cti = (struct a53_cti) { .locked = true, .gate = ALL_CHANNELS };
}

static void receive(struct a53_core *core, uint32_t channels)
{
	struct a53_cti *cti = &core->cti;

	if (!cti->enabled)
		return;
	if (channels & cti->output_enable[OUTPUT_HALT]) {
		cti->halt_requested = true;
		a53_follow_halt_request(core);
	}
	if (channels & cti->output_enable[OUTPUT_RESTART])
		a53_request_restart(core);
}

static void raise_channels(struct a53_core *from, uint32_t channels)
{
	uint32_t shared = channels & from->cti.gate;
	CPUState *cpu;

	if (!from->cti.enabled)
		return;
	CPU_FOREACH(cpu) {
		struct a53_core *core = cpu->tally.model;

		receive(core, core == from ? channels : shared & core->cti.gate);
	}
}

void a53_cti_core_halted(struct a53_core *core)
{
	raise_channels(core, core->cti.input_enable[INPUT_HALTED]);
}

uint32_t a53_cti_read(struct a53_core *core, hwaddr offset)
{
	struct a53_cti *cti = &core->cti;

	switch (offset) {
	case CTICONTROL:
		return cti->enabled;
	case CTIAPPSET:
		return cti->held_channels;
	case CTIINEN0 ... CTIINEN7:
		return cti->input_enable[(offset - CTIINEN0) / 4];
	case CTIOUTEN0 ... CTIOUTEN7:
		return cti->output_enable[(offset - CTIOUTEN0) / 4];
	case CTITRIGOUTSTATUS:
		return cti->halt_requested << OUTPUT_HALT;
	case CTICHOUTSTATUS:
		return cti->held_channels & cti->gate;
	case CTIGATE:
		return cti->gate;
	}
	return 0;
}

void a53_cti_write(struct a53_core *core, hwaddr offset, uint32_t value)
{
	uint32_t channels = value & ALL_CHANNELS;
	struct a53_cti *cti = &core->cti;

	switch (offset) {
	case CTICONTROL:
		cti->enabled = value & 1;
		break;
	case CTIINTACK:
		/* A channel that is held keeps the request up. */
		if (value & BIT(OUTPUT_HALT) &&
		    !(cti->held_channels & cti->output_enable[OUTPUT_HALT]))
			a53_acknowledge_halt(core);
		break;
	case CTIAPPSET:
		cti->held_channels |= channels;
		raise_channels(core, channels);
		break;
	case CTIAPPCLEAR:
		cti->held_channels &= ~channels;
		break;
	case CTIAPPPULSE:
		raise_channels(core, channels);
		break;
	case CTIINEN0 ... CTIINEN7:
		cti->input_enable[(offset - CTIINEN0) / 4] = channels;
		break;
	case CTIOUTEN0 ... CTIOUTEN7:
		cti->output_enable[(offset - CTIOUTEN0) / 4] = channels;
		break;
	case CTIGATE:
		cti->gate = channels;
		break;
	}
}
