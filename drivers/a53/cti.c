// SPDX-License-Identifier: GPL-2.0
/*
 * Halting and restarting a core through its cross-trigger interface. A pulse on a channel
 * fires the triggers that are enabled for it. Unless the channel's gate is shut, it also
 * reaches every other core's interface, and could halt the CPU that sent it.
 */

#include "cti.h"

/* Debuggers tend to use channels 0 and 1, which we leave as they are. */
#define HALT_CHANNEL	BIT(2)
#define RESTART_CHANNEL	BIT(3)
#define OUR_CHANNELS	(HALT_CHANNEL | RESTART_CHANNEL)

#define MAX_POLLS 100

static u32 cti_read(struct a53_frames *frames, unsigned int reg)
{
	return readl_relaxed(frames->base[A53_CTI_FRAME] + reg);
}

static void cti_write(struct a53_frames *frames, unsigned int reg, u32 value)
{
	writel_relaxed(value, frames->base[A53_CTI_FRAME] + reg);
}

static void set_our_channels(struct a53_frames *frames, unsigned int reg, u32 value)
{
	cti_write(frames, reg, (cti_read(frames, reg) & ~OUR_CHANNELS) | (value & OUR_CHANNELS));
}

bool a53_cti_fits_core(struct a53_frames *frames)
{
	return cti_read(frames, CS_DEVTYPE) == CS_DEVTYPE_CTI &&
	       cti_read(frames, CS_DEVAFF0) == a53_debug_read(frames, CS_DEVAFF0);
}

/* Call it again after any failure: a reset or a debugger may have undone it. */
void a53_cti_set_up(struct a53_cti *cti)
{
	struct a53_frames *frames = cti->frames;

	a53_unlock(frames, A53_CTI_FRAME);
	set_our_channels(frames, CTIGATE, 0);
	set_our_channels(frames, CTIOUTEN(CTI_HALT_TRIGGER), HALT_CHANNEL);
	set_our_channels(frames, CTIOUTEN(CTI_RESTART_TRIGGER), RESTART_CHANNEL);
	cti_write(frames, CTICONTROL, CTICONTROL_ENABLE);
}

void a53_cti_take(struct a53_cti *cti)
{
	a53_note_lock(cti->frames, A53_CTI_FRAME);
	cti->control = cti_read(cti->frames, CTICONTROL);
	cti->gate = cti_read(cti->frames, CTIGATE);
	a53_cti_set_up(cti);
}

void a53_cti_give_back(struct a53_cti *cti)
{
	struct a53_frames *frames = cti->frames;

	a53_unlock(frames, A53_CTI_FRAME);
	cti_write(frames, CTICONTROL, cti->control);
	set_our_channels(frames, CTIOUTEN(CTI_HALT_TRIGGER), 0);
	set_our_channels(frames, CTIOUTEN(CTI_RESTART_TRIGGER), 0);
	set_our_channels(frames, CTIGATE, cti->gate);
	a53_restore_lock(frames, A53_CTI_FRAME);
}

/* The request stays up, and halts the core whenever it can, until a53_cti_end_request(). */
void a53_cti_request_halt(struct a53_cti *cti)
{
	if (cti_read(cti->frames, CTIGATE) & OUR_CHANNELS)
		a53_cti_set_up(cti);
	cti_write(cti->frames, CTIAPPPULSE, HALT_CHANNEL);
}

void a53_cti_end_request(struct a53_cti *cti)
{
	struct a53_frames *frames = cti->frames;
	unsigned int poll;

	for (poll = 0; poll < MAX_POLLS; poll++) {
		cti_write(frames, CTIINTACK, BIT(CTI_HALT_TRIGGER));
		if (!(cti_read(frames, CTITRIGOUTSTATUS) & BIT(CTI_HALT_TRIGGER)))
			return;
		a53_unlock(frames, A53_CTI_FRAME);
	}
}

void a53_cti_request_restart(struct a53_cti *cti)
{
	cti_write(cti->frames, CTIAPPPULSE, RESTART_CHANNEL);
}
