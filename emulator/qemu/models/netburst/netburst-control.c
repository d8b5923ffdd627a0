// SPDX-License-Identifier: GPL-2.0-or-later
/* The control block; netburst-control.h describes its registers. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "netburst.h"

static MemTxResult bad_access(hwaddr offset)
{
	qemu_log_mask(LOG_GUEST_ERROR, "netburst control: bad access at %#" HWADDR_PRIx "\n",
		      offset);
	return MEMTX_ERROR;
}

static MemTxResult control_read(void *opaque, hwaddr offset, uint64_t *value, unsigned int size,
				MemTxAttrs attrs)
{
	*value = 0;
	if (!current_cpu || offset < NETBURST_CONTROL_MSRS)
		return bad_access(offset);

	netburst_rdmsr(current_cpu, NETBURST_FIRST_COUNTER + (offset - NETBURST_CONTROL_MSRS) / 8,
		       value);
	return MEMTX_OK;
}

static MemTxResult control_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size,
				 MemTxAttrs attrs)
{
	struct netburst_thread *thread = current_cpu ? current_cpu->tally.model : NULL;

	if (!thread)
		return bad_access(offset);

	switch (offset) {
	case NETBURST_CONTROL_SWITCHES:
		thread->core->switches = value;
		break;
	case NETBURST_CONTROL_ESCR:
		thread->to_inject.first_escr = value;
		break;
	case NETBURST_CONTROL_SELECT:
		thread->to_inject.select = value;
		break;
	case NETBURST_CONTROL_MASK:
		thread->to_inject.mask = value;
		break;
	case NETBURST_CONTROL_INJECT:
		netburst_inject(thread, value);
		break;
	default:
		return bad_access(offset);
	}
	return MEMTX_OK;
}

const MemoryRegionOps netburst_control_ops = {
	.read_with_attrs = control_read,
	.write_with_attrs = control_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 8, .max_access_size = 8 },
	.impl = { .min_access_size = 8, .max_access_size = 8 },
};
