/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the kinds of core differ from outside. QEMU's own CPU has the rest. */
#ifndef EXTPMU_A53_KINDS_H
#define EXTPMU_A53_KINDS_H

struct a53_kind {
	/* As QEMU names the CPU. */
	const char *name;
	uint32_t debug_part, pmu_part;
	/* Armv8.2 in a DynamIQ cluster: it has PMPCSR, and its number is in affinity level 1. */
	bool dynamiq;
	/* Its event numbers in hex, as in "00-05 08". */
	const char *events;
};

/* Return: the kind of that name, or NULL. */
const struct a53_kind *a53_find_kind(const char *name);
/* Sets the bit of each of its events. */
void a53_list_events(const struct a53_kind *kind, unsigned long *bitmap);

#endif
