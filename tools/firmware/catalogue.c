// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/catalogue.h"
#include "util/alloc.h"
#include "util/search.h"
#include "util/text.h"

/* Deeper than any program nests its scopes. It keeps a damaged file from using up the stack. */
#define MAX_DEPTH 64

bool die_type(Dwarf_Die *type, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) ||
	    dwarf_peel_type(type, type))
		return false;
	/* -fdebug-types-section leaves only a stub here. */
	return !dwarf_attr(type, DW_AT_signature, &attribute) ||
	       dwarf_formref_die(&attribute, type);
}

static bool has_object_at(const struct image *image, __u64 address)
{
	for (size_t i = 0; i < image->symbol_count; i++)
		if (image->symbols[i].type == STT_OBJECT && image->symbols[i].address == address)
			return true;
	return false;
}

/* Return: false unless the variable stays at one address. */
static bool read_location(__u64 *address, Dwarf_Die *die)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Addr base = 0;
	size_t count;
	Dwarf_Op *op;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &op, &count) || !count)
		return false;
	if (op->atom == DW_OP_addr)
		base = op->number;
	else if ((op->atom != DW_OP_addrx && op->atom != DW_OP_GNU_addr_index) ||
		 dwarf_getlocation_attr(&location, op, &indexed) || dwarf_formaddr(&indexed, &base))
		return false;

	*address = base;
	/* Clang merges neighbouring variables, and gives each an offset. */
	if (count == 2 && op[1].atom == DW_OP_plus_uconst)
		*address += op[1].number;
	else if (count != 1)
		return false;
	return true;
}

static void add(struct catalogue *catalogue, struct catalogue_entry *entry)
{
	entry->name = dwarf_diename(&entry->die);
	if (!entry->name)
		return;
	catalogue->entries = grow_array(catalogue->entries, catalogue->count, sizeof(*entry));
	catalogue->entries[catalogue->count++] = *entry;
}

static void add_variable(struct catalogue *catalogue, struct catalogue_entry *entry,
			 bool in_function)
{
	if (read_location(&entry->address, &entry->die)) {
		entry->kind = IS_IN_MEMORY;
		entry->address += entry->image->bias;
	} else if (dwarf_hasattr(&entry->die, DW_AT_declaration)) {
		entry->kind = IS_DECLARED;
	} else if (!in_function) {
		entry->kind = IS_OPTIMISED_OUT;
	} else {
		return;
	}
	add(catalogue, entry);
}

static void add_scope(struct catalogue *catalogue, const struct image *image, Dwarf_Die *scope,
		      bool in_function, int depth)
{
	struct catalogue_entry entry = { .image = image };

	if (depth > MAX_DEPTH || dwarf_child(scope, &entry.die))
		return;
	do {
		switch (dwarf_tag(&entry.die)) {
		case DW_TAG_variable:
			add_variable(catalogue, &entry, in_function);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_typedef:
			entry.kind = IS_TYPE;
			add(catalogue, &entry);
			break;
		case DW_TAG_namespace:
			add_scope(catalogue, image, &entry.die, in_function, depth + 1);
			break;
		case DW_TAG_subprogram:
		case DW_TAG_lexical_block:
		case DW_TAG_inlined_subroutine:
			add_scope(catalogue, image, &entry.die, true, depth + 1);
			break;
		}
	} while (!dwarf_siblingof(&entry.die, &entry.die));
}

void catalogue_open(struct catalogue *catalogue, const struct imageset *images)
{
	*catalogue = (struct catalogue) { .images = images };
	for (size_t i = 0; i < images->count; i++) {
		const struct image *image = &images->images[i];
		Dwarf_CU *unit = NULL;
		Dwarf_Die top, split;
		__u8 type;

		while (!dwarf_get_units(image->dwarf, unit, &unit, NULL, &type, &top, &split)) {
			bool is_split = type == DW_UT_skeleton && split.addr;

			add_scope(catalogue, image, is_split ? &split : &top, false, 0);
		}
	}
}

void catalogue_close(struct catalogue *catalogue)
{
	free(catalogue->entries);
	*catalogue = (struct catalogue) {};
}

/* Return: the DIE that stands where the source code declares it. */
static Dwarf_Die origin_of(Dwarf_Die die)
{
	Dwarf_Attribute link;

	for (int depth = 0; depth < MAX_DEPTH; depth++)
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &link) ?:
				       dwarf_attr(&die, DW_AT_specification, &link), &die))
			break;
	return die;
}

/* Return: a name such as "motor.c::step::count", with or without the scopes after the file. */
static char *full_name(const struct catalogue_entry *entry, bool with_scopes)
{
	__autofree Dwarf_Die *scopes = NULL;
	Dwarf_Die die = origin_of(entry->die);
	char *name = text_of("%s", entry->name);
	int count = dwarf_getscopes_die(&die, &scopes);

	for (int i = 1; i < count; i++) {
		const char *scope = dwarf_diename(&scopes[i]);
		bool is_file = i == count - 1;
		char *inner = name;

		if (!scope || !(is_file || with_scopes))
			continue;
		name = text_of("%s::%s", is_file ? basename(scope) : scope, inner);
		free(inner);
	}
	return name;
}

static bool is_called(const struct catalogue_entry *entry, const char *name)
{
	__autofree char *full = full_name(entry, true);
	__autofree char *in_file = full_name(entry, false);

	for (const char *rest = full; ; rest += strlen("::")) {
		if (!strcmp(rest, name))
			return true;
		rest = strstr(rest, "::");
		if (!rest)
			return !strcmp(in_file, name);
	}
}

/* Return: whether the entry has an address after all. */
static bool settle(struct catalogue_entry *entry)
{
	const struct image *image = entry->image;
	const struct symbol *symbol;
	__u64 linked_at = entry->address - image->bias;

	/* The linker leaves 0 or -1 for what it has discarded. */
	if (entry->kind == IS_IN_MEMORY)
		return (linked_at && (__s32)linked_at != -1) || has_object_at(image, linked_at);
	/* Assembly code may define what C only declares. */
	symbol = entry->kind == IS_DECLARED ? image_symbol(image, entry->name) : NULL;
	if (!symbol || symbol->type == STT_TLS || symbol->binding == STB_LOCAL)
		return false;
	entry->address = symbol->address + image->bias;
	return true;
}

struct matches {
	struct catalogue_entry entries[MAX_LISTED];
	size_t count;
	bool is_known;
};

static void add_match(struct matches *matches, struct catalogue_entry entry)
{
	matches->is_known = true;
	if (matches->count == MAX_LISTED || !settle(&entry))
		return;
	for (size_t i = 0; i < matches->count; i++)
		if (matches->entries[i].address == entry.address)
			return;
	matches->entries[matches->count++] = entry;
}

/* As in the source code, a name with no scope means the global if there is one. */
static bool is_global(struct catalogue_entry *entry)
{
	__autofree char *full = full_name(entry, true);
	__autofree char *in_file = full_name(entry, false);

	return dwarf_hasattr_integrate(&entry->die, DW_AT_external) && !strcmp(full, in_file);
}

static int refuse_several(struct matches *matches, const char *name)
{
	__autofree char *list = text_of("%s", "");

	for (size_t i = 0; i < matches->count; i++) {
		__autofree char *full = full_name(&matches->entries[i], true);
		__autofree char *safe = printable(full);
		__autofree char *before = list;

		list = text_of("%s%s%s", before, i ? ", " : "", safe);
	}
	return fail("several variables are called %s; choose one of %s", name, list);
}

static int refuse_unknown(const struct catalogue *catalogue, const char *name, const char *last)
{
	__autofree struct candidate *known = checked(calloc(catalogue->count + 1, sizeof(*known)));
	__autofree char *hints = NULL;
	size_t count = 0;

	for (size_t i = 0; i < catalogue->count; i++)
		if (catalogue->entries[i].kind == IS_IN_MEMORY)
			known[count++].symbol = catalogue->entries[i].name;
	hints = search_hints(known, count, last);
	return fail("the firmware's debug information has no global or static called %s%s", name,
		    hints);
}

int catalogue_variable(struct catalogue_entry *found, const struct catalogue *catalogue,
		       const char *name)
{
	const char *colon = strrchr(name, ':'), *last = colon ? colon + 1 : name;
	struct matches matches = {}, globals = {};

	/* Definitions go first, because a declaration may lack an array's size. */
	for (unsigned int kind = IS_IN_MEMORY; kind < IS_TYPE && !matches.count; kind++) {
		for (size_t i = 0; i < catalogue->count; i++) {
			struct catalogue_entry *entry = &catalogue->entries[i];

			if (entry->kind != kind || strcmp(entry->name, last) ||
			    (colon && !is_called(entry, name)))
				continue;
			add_match(&matches, *entry);
			if (is_global(entry))
				add_match(&globals, *entry);
		}
	}

	if (!matches.count && matches.is_known)
		return fail("%s has no fixed address; if it was optimised out, make it volatile",
			    name);
	if (!matches.count)
		return refuse_unknown(catalogue, name, last);
	if (matches.count > 1 && globals.count != 1)
		return refuse_several(&matches, name);
	*found = globals.count == 1 ? globals.entries[0] : matches.entries[0];
	return 0;
}

bool catalogue_structure(Dwarf_Die *found, const struct catalogue *catalogue, const char *name)
{
	for (size_t i = 0; i < catalogue->count; i++) {
		struct catalogue_entry *entry = &catalogue->entries[i];

		if (entry->kind == IS_TYPE && !strcmp(entry->name, name) &&
		    !dwarf_peel_type(&entry->die, found) &&
		    dwarf_tag(found) == DW_TAG_structure_type && dwarf_haschildren(found) > 0)
			return true;
	}
	return false;
}
