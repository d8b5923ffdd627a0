/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that the patches add to QEMU's Arm code. */
#ifndef EXTPMU_ARM_HOOKS_H
#define EXTPMU_ARM_HOOKS_H

/* Gives the ZCU102 the option "cores", which decides what the next two do. */
void zcu102_add_extpmu_options(ObjectClass *machine);
const char *zcu102_cpu_type(unsigned int n);
/* Sets the affinity of @cpu, which is yet to be realized. */
void zcu102_place_cpu(CPUState *cpu, unsigned int n);

/* Adds our devices to the ZCU102. @soc is its realized XlnxZynqMPState. */
void zcu102_add_extpmu_devices(DeviceState *soc);

/* PSCI has just reset and started @cpu, or stopped it. The BQL is held. */
void a53_core_started(CPUState *cpu);
void a53_core_stopped(CPUState *cpu);

/* Software is about to change the ZynqMP's RST_FPD_APU register from @old to @value. */
void a53_resets_written(uint32_t old, uint32_t value);

/* Return: whether this handled @cpu's PSCI call. It may not return at all. */
bool a53_psci_call(CPUState *cpu);

/* @cpu is about to halt in WFI. */
void a53_core_sleeps(CPUState *cpu);

/* Return: where @reader's access to @address goes, with that memory attribute. */
uint64_t a53_address_seen(CPUState *reader, uint64_t address, uint8_t attribute);

#endif
