/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether an address is in an exception vector. The register that points to the table cannot
 * be read from outside the core, so the table is known by its name or by its shape.
 */
#ifndef TOOLS_ANALYSIS_VECTOR_H
#define TOOLS_ANALYSIS_VECTOR_H

#include "profile/atlas.h"

/* In AArch64. */
#define VECTOR_SLOT_SIZE 0x80

struct vector {
	enum {
		NO_VECTOR,
		/* Nothing is known of the code, but a vector could start at the address. */
		PERHAPS_VECTOR,
		IN_VECTOR,
		/* The address is in a function to which this vector jumps, and no other. */
		AFTER_VECTOR,
	} relation;
	unsigned int offset;
	/* What the offset implies, such as "an IRQ" and "from a lower level in AArch64". */
	const char *kind, *origin;
};

struct vector vector_find(struct atlas *atlas, const struct place *place);
/* These two are for AArch64, and for a multiple of the slots' size. */
bool vector_would_be_interrupts(__u64 address);
bool vector_starts_at(struct atlas *atlas, const struct place *place);

#endif
