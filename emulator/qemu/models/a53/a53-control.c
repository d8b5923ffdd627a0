// SPDX-License-Identifier: GPL-2.0-or-later
/* The control block; a53-control.h describes its registers. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "a53.h"
#include "turns.h"

static uint64_t *plain_register(struct a53_core *core, hwaddr offset)
{
	switch (offset) {
	case A53_CONTROL_ENTRY:
		return &core->entry;
	case A53_CONTROL_ENTRY_EL:
		return &core->entry_el;
	case A53_CONTROL_ENTRY_AARCH32:
		return &core->entry_aarch32;
	case A53_CONTROL_BUS_DELAY:
		return &core->bus_delay_ns;
	case A53_CONTROL_SWITCHES:
		return &core->switches;
	case A53_CONTROL_AUTH:
		return &core->auth;
	case A53_CONTROL_INJECT_EVENT:
		return &core->inject_event;
	case A53_CONTROL_FLIP_ADDRESS:
		return &core->flip_address;
	case A53_CONTROL_FLIP_MASK:
		return &core->flip_mask;
	case A53_CONTROL_LATER_COMMAND:
		return &core->later_command;
	case A53_CONTROL_LATER_ACCESSES:
		return &core->later_accesses;
	}
	return NULL;
}

static uint64_t control_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct a53_core *core = opaque;
	uint64_t *plain = plain_register(core, offset);

	if (plain)
		return *plain;

	switch (offset) {
	case A53_CONTROL_STATE:
		if (core->wakes_on_interrupt)
			return A53_STOPPED;
		if (core->starting || core->halt.entering ||
		    core->cpu->power_state != (a53_running(core) ? PSCI_ON : PSCI_OFF))
			return A53_CHANGING;
		if (!a53_running(core))
			return A53_STOPPED;
		return CPU(core->cpu)->halted ? A53_ASLEEP : A53_AWAKE;
	case A53_CONTROL_TURN:
		return turns_length();
	case A53_CONTROL_TALLY ... A53_CONTROL_TALLY + 8 * A53_TALLIES - 1:
		return core->tally[(offset - A53_CONTROL_TALLY) / 8];
	case A53_CONTROL_EVENT_TOTAL ... A53_FRAME_SIZE - 1:
		a53_pmu_alarm(core);
		return core->event_total[(offset - A53_CONTROL_EVENT_TOTAL) / 8];
	}
	qemu_log_mask(LOG_GUEST_ERROR, "a53 control: bad read at %#" HWADDR_PRIx "\n", offset);
	return 0;
}

static void control_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct a53_core *core = opaque;
	uint64_t *plain = plain_register(core, offset);

	a53_pmu_sync(core);
	if (plain)
		*plain = value;
	else if (offset == A53_CONTROL_COMMAND)
		a53_command(core, value);
	else if (offset == A53_CONTROL_TURN)
		turns_set_length(value);
	else if (offset == A53_CONTROL_INJECT && core->inject_event < A53_EVENT_TOTALS)
		a53_pmu_count(core, core->inject_event, value);
	else
		qemu_log_mask(LOG_GUEST_ERROR, "a53 control: bad write at %#" HWADDR_PRIx "\n",
			      offset);
	a53_update_power(core);
	a53_follow_branches(core);
	a53_follow_mapping(core);
	a53_pmu_rearm(core);
	a53_follow_halt_request(core);
}

const MemoryRegionOps a53_control_ops = {
	.read = control_read,
	.write = control_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 8, .max_access_size = 8 },
	.impl = { .min_access_size = 8, .max_access_size = 8 },
};
