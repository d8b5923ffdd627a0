// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "region/body.h"
#include "region/place.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define A64_SIZE 4
/* Arm promises progress only if the store comes within this many bytes of the load. */
#define LONGEST_EXCLUSIVE 128

static bool is_a64(const struct program *program)
{
	return program->file.header.e_machine == EM_AARCH64;
}

/* Return: the exclusive load or store nearest to @address in the direction of @step, or none. */
static struct instruction find_exclusive(const struct program *program, __u64 address, int step)
{
	struct instruction other;

	for (int distance = step; abs(distance) < LONGEST_EXCLUSIVE; distance += step)
		if (program_decode(program, address + distance, &other) &&
		    (other.loads_exclusive || other.stores_exclusive))
			return other;
	return (struct instruction) {};
}

static bool is_in_exclusive_sequence(const struct program *program, __u64 address)
{
	return is_a64(program) && find_exclusive(program, address, -A64_SIZE).loads_exclusive &&
	       find_exclusive(program, address, A64_SIZE).stores_exclusive;
}

bool place_takes_probe(const struct program *program, const struct instruction *instruction)
{
	/* Whatever comes after a return is not reached from it. */
	return !instruction->refuses_probe &&
	       (instruction->flow == FLOW_RETURN ||
		!is_in_exclusive_sequence(program, instruction->address));
}

/* Return: the last symbol in @extent at or before @address, among the marks or the others. */
static const struct symbol *last_symbol(const struct program *program, struct extent extent,
					__u64 address, bool is_mark)
{
	const struct symbol *last = NULL;

	for (size_t i = 0; i < program->symbol_count; i++) {
		const struct symbol *symbol = &program->symbols[i];

		if (extent.start <= symbol->address && symbol->address <= address &&
		    symbol->section != SHN_ABS && symbol->type != STT_TLS &&
		    !!symbol_mark(symbol) == is_mark && (!last || symbol->address > last->address))
			last = symbol;
	}
	return last;
}

/* Return: @address as the user could give it. */
static char *spell(const struct symbol *label, __u64 address)
{
	__autofree char *name = label ? name_shown(label->name) : NULL;

	if (!label)
		return text_of("%#llx", address);
	return text_of("%s+%llu (%#llx)", name, address - label->address, address);
}

/* Return: the instruction that has the byte at @address; of size 0 if that is unknown. */
static struct instruction find_instruction(const struct program *program, __u64 start,
					   __u64 address)
{
	struct instruction found;
	struct body body;
	bool is_sure;

	if (is_a64(program))
		start = address & -A64_SIZE;
	/* Following the branches gets round any data that lies between the instructions. */
	body = start < address ? body_read(program, start) : (struct body) {};
	for (size_t i = 0; i < body.count; i++)
		if (body.at[i].address <= address && address < instruction_end(&body.at[i]))
			start = body.at[i].address;
	is_sure = body.is_certain || !body.count || body_at(&body, start);
	free(body.at);

	for (; is_sure && program_decode(program, start, &found); start = instruction_end(&found))
		if (address < instruction_end(&found))
			return found;
	return (struct instruction) {};
}

int place_check(const struct program *program, __u64 address, const char *name)
{
	struct extent extent = program_extent_at(program, address);
	const struct symbol *label = last_symbol(program, extent, address, false);
	const struct symbol *mark = last_symbol(program, extent, address, true);
	__autofree char *before = NULL, *after = NULL;
	struct instruction found;

	if (!extent.end)
		return fail("%s is not in the code of %s", name, program->path);
	if ((mark && symbol_mark(mark) == DATA_MARK) ||
	    (label && label->type == STT_OBJECT && address - label->address < label->size))
		return fail("%s is data, not an instruction", name);

	found = find_instruction(program, label ? label->address : extent.start, address);
	if (!found.size)
		return fail("cannot tell whether an instruction starts at %s; %s", name,
			    "give a function's first one");
	if (found.address != address) {
		before = spell(label, found.address);
		after = spell(label, instruction_end(&found));
		return fail("%s is inside an instruction; the nearest ones start at %s and %s",
			    name, before, after);
	}
	if (found.refuses_probe)
		return fail("Linux cannot probe the instruction at %s; choose another", name);
	if (!place_takes_probe(program, &found)) {
		after = spell(label, find_exclusive(program, address, A64_SIZE).address + A64_SIZE);
		return fail("%s lies between an exclusive load and its store, %s; try %s", name,
			    "which a probe would make fail for ever", after);
	}
	return 0;
}
