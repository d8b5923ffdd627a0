// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "analysis/vector.h"
#include "util/alloc.h"

/* An AArch64 table has four groups, each with a slot for every kind of exception. */
#define SLOT_SIZE	VECTOR_SLOT_SIZE
#define GROUP_SIZE	0x200
#define TABLE_SIZE	0x800
#define IRQ_SLOT	1
#define FIQ_SLOT	2
/* An AArch32 table has one instruction for each. */
#define TABLE_SIZE_32	0x20

static struct vector vector_at(int relation, unsigned int offset)
{
	static const char * const kinds[] = {
		"a synchronous exception (an abort, an undefined instruction or a system call)",
		"an IRQ", "an FIQ", "an SError (an asynchronous abort, such as a bus error)",
	};
	static const char * const origins[] = {
		"from the same level, with SP_EL0", "from the same level",
		"from a lower level in AArch64", "from a lower level in AArch32",
	};

	return (struct vector) {
		relation, offset & -SLOT_SIZE, kinds[offset % GROUP_SIZE / SLOT_SIZE],
		origins[offset / GROUP_SIZE],
	};
}

static struct vector vector_at_32(unsigned int offset)
{
	static const char * const kinds[] = {
		"a reset", "an undefined instruction", "a supervisor call", "a prefetch abort",
		"a data abort", "a trap to Hyp mode", "an IRQ", "an FIQ",
	};

	return (struct vector) { IN_VECTOR, offset & -4, kinds[offset / 4], "in AArch32" };
}

static bool names_table(const char *name)
{
	return !fnmatch("*@(vectors|vector?(_)@(table|base)|vbar|_exceptions)*", name,
			FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Return: whether a symbol calls the @offset bytes before the place a table's start. */
static bool is_named_table(const struct place *place, unsigned int offset)
{
	const struct image *image = place->image;

	for (size_t i = 0; image && i < image->symbol_count; i++)
		if (image->symbols[i].address == place->linked_at - offset &&
		    names_table(image->symbols[i].name))
			return true;
	return place->function && place->start == place->address - offset &&
	       names_table(place->function);
}

/* Code starts in a slot, and nothing runs into it from before. No function ends there. */
static bool looks_like_slot(struct atlas *atlas, const struct place *near, __u64 slot)
{
	enum a64_kind kind = atlas_instruction(atlas, near, slot).kind;
	__u64 at = slot;

	if (kind == A64_UNKNOWN || kind == A64_PADDING)
		return false;
	if (slot % TABLE_SIZE == 0)
		return true;
	do {
		at -= A64_SIZE;
		kind = atlas_instruction(atlas, near, at).kind;
	} while (kind == A64_PADDING && at % SLOT_SIZE);

	if (at + A64_SIZE != slot)
		return kind != A64_RETURN;
	return kind == A64_JUMP || kind == A64_EXCEPTION_RETURN;
}

static bool is_in_table(struct atlas *atlas, const struct place *place)
{
	__u64 slot = place->address & -SLOT_SIZE, group = slot & -GROUP_SIZE;
	struct a64_instruction first = atlas_instruction(atlas, place, slot);
	bool is_named = is_named_table(place, place->address % TABLE_SIZE);

	if (first.kind == A64_UNKNOWN)
		return is_named;
	/* Other code may fill the rest of a slot that only jumps. */
	if (first.kind == A64_JUMP && place->address != slot && first.target != place->address)
		return false;
	if (is_named)
		return looks_like_slot(atlas, place, slot);
	for (__u64 at = group; at < group + GROUP_SIZE; at += SLOT_SIZE)
		if (!looks_like_slot(atlas, place, at))
			return false;
	return true;
}

bool vector_would_be_interrupts(__u64 address)
{
	unsigned int kind = address % GROUP_SIZE / SLOT_SIZE;

	return kind == IRQ_SLOT || kind == FIQ_SLOT;
}

bool vector_starts_at(struct atlas *atlas, const struct place *place)
{
	return looks_like_slot(atlas, place, place->address) && is_in_table(atlas, place);
}

static bool slot_leads_to(struct atlas *atlas, const struct place *place, __u64 slot)
{
	for (__u64 at = slot; at < slot + SLOT_SIZE; at += A64_SIZE) {
		struct a64_instruction jump = atlas_instruction(atlas, place, at);

		if (jump.kind == A64_JUMP || jump.kind == A64_CALL)
			return jump.target == place->start;
	}
	return false;
}

static struct vector find_vector_before(struct atlas *atlas, const struct place *place)
{
	const struct image *image = place->image;
	struct vector found = {};

	for (size_t i = 0; i < image->symbol_count; i++) {
		__u64 table = image->symbols[i].address + place->address - place->linked_at;

		if (table % TABLE_SIZE || table == place->start ||
		    !names_table(image->symbols[i].name))
			continue;
		for (unsigned int offset = 0; offset < TABLE_SIZE; offset += SLOT_SIZE) {
			if (!slot_leads_to(atlas, place, table + offset))
				continue;
			if (found.relation && found.offset != offset)
				return (struct vector) {};
			found = vector_at(AFTER_VECTOR, offset);
		}
	}
	return found;
}

struct vector vector_find(struct atlas *atlas, const struct place *place)
{
	unsigned int offset = place->address % TABLE_SIZE;
	enum a64_kind kind;

	if (place->image && place->image->is_32_bit) {
		offset %= TABLE_SIZE_32;
		return is_named_table(place, offset) ? vector_at_32(offset) : (struct vector) {};
	}
	if (place->in_linux && !place->in_kernel)
		return (struct vector) {};
	if (is_in_table(atlas, place))
		return vector_at(IN_VECTOR, offset);
	if (place->image)
		return find_vector_before(atlas, place);
	/* A table that was never set up has no code, and faults again at once. */
	kind = atlas_instruction(atlas, place, place->address).kind;
	if (!place->function && offset % SLOT_SIZE == 0 &&
	    (kind == A64_UNKNOWN || kind == A64_PADDING))
		return vector_at(PERHAPS_VECTOR, offset);
	return (struct vector) {};
}
