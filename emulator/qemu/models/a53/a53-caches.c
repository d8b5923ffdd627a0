// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * QEMU has no caches, so every core would always see the firmware's latest
 * stores. On silicon that depends on how both sides map the memory. Here a
 * mapping that would be stale leads to a frozen copy instead. Device mappings,
 * which /dev/mem makes, stay current, so that tests can load and check firmware.
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "qapi/error.h"
#include "exec/address-spaces.h"
#include "exec/cputlb.h"
#include "a53.h"
#include "arm-hooks.h"

#define FIRMWARE_BASE	0x70000000
#define FIRMWARE_SIZE	(16 * MiB)
/* Where a ZynqMP has nothing. */
#define COPY_BASE	0xff00000000

/* In the encoding of MAIR. */
#define ATTRIBUTE_WRITE_BACK	0xff
#define ATTRIBUTE_UNCACHED	0x44

static MemoryRegion frozen_copy;

void a53_caches_init(void)
{
	memory_region_init_ram(&frozen_copy, NULL, "a53-frozen-copy", FIRMWARE_SIZE, &error_fatal);
	memory_region_add_subregion(get_system_memory(), COPY_BASE, &frozen_copy);
}

void a53_freeze_memory(struct a53_core *core)
{
	if (core->switches & A53_FIRMWARE_SECURE)
		cpu_physical_memory_read(FIRMWARE_BASE, memory_region_get_ram_ptr(&frozen_copy),
					 FIRMWARE_SIZE);
}

void a53_follow_mapping(struct a53_core *core)
{
	uint64_t mapping = core->switches & A53_FIRMWARE_SECURE;

	if (mapping == core->firmware_mapping)
		return;
	a53_freeze_memory(core);
	qatomic_set(&core->firmware_mapping, mapping);
	tlb_flush_all_cpus_synced(current_cpu ?: first_cpu);
}

uint64_t a53_address_seen(CPUState *reader, uint64_t address, uint8_t attribute)
{
	uint64_t stale_under = attribute == ATTRIBUTE_WRITE_BACK ? A53_FIRMWARE_UNCACHED :
			       attribute == ATTRIBUTE_UNCACHED ? A53_FIRMWARE_WRITE_BACK : 0;
	CPUState *cpu;

	if (address - FIRMWARE_BASE >= FIRMWARE_SIZE)
		return address;

	CPU_FOREACH(cpu) {
		struct a53_core *core = cpu->tally.model;

		if (core && cpu != reader && qatomic_read(&core->firmware_mapping) & stale_under)
			return address - FIRMWARE_BASE + COPY_BASE;
	}
	return address;
}
