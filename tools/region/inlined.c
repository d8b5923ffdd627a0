// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "region/inlined.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/names.h"

/* Damaged DWARF can nest or refer to itself without end. */
#define MAX_DEPTH	256
#define MAX_ORIGINS	8

/* Each unit has its own entry for a function in a header, so the entry cannot stand for it. */
struct identity {
	const char *name, *file;
	int line, column;
};

struct search {
	/* Its name is NULL until something fits @typed. */
	struct identity wanted;
	const char *typed;
	bool is_ambiguous;

	/* The unit that has the lines, and whether GCC made it. */
	Dwarf_Die unit;
	bool is_from_gcc;
	struct inlined_copies copies;
};

static Dwarf_Die origin_of(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *entry;

	for (int i = 0; i < MAX_ORIGINS; i++)
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &origin))
			break;
	return origin;
}

static struct identity identity_of(Dwarf_Die *origin)
{
	struct identity identity = {
		.name = symbol_name_in_dwarf(origin), .file = basename(dwarf_decl_file(origin) ?: ""),
	};

	dwarf_decl_line(origin, &identity.line);
	dwarf_decl_column(origin, &identity.column);
	return identity;
}

static bool is_wanted(struct search *search, Dwarf_Die *entry)
{
	Dwarf_Die origin = origin_of(entry);
	const char *name = symbol_name_in_dwarf(&origin);
	const struct identity *wanted = &search->wanted;
	struct identity own;
	bool is_same;

	if (!name || (search->typed ? !name_fits(search->typed, name) : strcmp(name, wanted->name)))
		return false;
	own = identity_of(&origin);
	if (!wanted->name)
		search->wanted = own;
	is_same = !strcmp(own.name, wanted->name) &&
		  (dwarf_hasattr_integrate(&origin, DW_AT_external) ||
		   (own.line == wanted->line && !strcmp(own.file, wanted->file)));
	search->is_ambiguous |= !is_same;
	return is_same;
}

static __u64 entry_of(Dwarf_Die *entry)
{
	Dwarf_Addr address, base, end;

	if (!dwarf_entrypc(entry, &address) || dwarf_ranges(entry, 0, &base, &address, &end) > 0)
		return address;
	return 0;
}

static void add_start(struct inlined_copy *copy, __u64 address)
{
	copy->starts = grow_array(copy->starts, copy->start_count, sizeof(address));
	copy->starts[copy->start_count++] = address;
}

struct row {
	Dwarf_Addr address;
	const char *file;
	int line, column;
	bool is_statement;
};

static struct row read_row(Dwarf_Lines *lines, size_t index)
{
	Dwarf_Line *line = dwarf_onesrcline(lines, index);
	struct row row = { .file = basename(dwarf_linesrc(line, NULL, NULL) ?: "") };
	bool is_end = true;

	dwarf_lineaddr(line, &row.address);
	dwarf_lineno(line, &row.line);
	dwarf_linecol(line, &row.column);
	dwarf_linebeginstatement(line, &row.is_statement);
	dwarf_lineendsequence(line, &is_end);
	row.is_statement &= !is_end;
	return row;
}

static size_t first_row_from(Dwarf_Lines *lines, size_t count, __u64 address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (read_row(lines, middle).address < address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/*
 * One entry stands for all the calls in a loop that was unrolled. GCC gives each call a row at
 * the function's declaration. From other compilers, a first statement that comes again is the
 * only sign, and that does not tell where the calls begin.
 */
static void find_starts(struct search *search, struct inlined_copy *copy, __u64 entry)
{
	const struct identity *wanted = &search->wanted;
	struct row first = { .file = wanted->file, .line = wanted->line, .column = wanted->column };
	Dwarf_Lines *lines;
	size_t count;

	add_start(copy, entry);
	if (dwarf_getsrclines(&search->unit, &lines, &count))
		return;
	if (!search->is_from_gcc)
		first = read_row(lines, first_row_from(lines, count, entry));

	for (size_t i = 0; i < copy->piece_count; i++) {
		for (size_t j = first_row_from(lines, count, copy->pieces[i].start); j < count; j++) {
			struct row row = read_row(lines, j);

			if (row.address >= copy->pieces[i].end)
				break;
			if (row.is_statement && row.address != entry && row.line == first.line &&
			    row.column == first.column && !strcmp(row.file, first.file))
				add_start(copy, row.address);
		}
	}
	if (!search->is_from_gcc && copy->start_count > 1)
		copy->start_count = 0;
}

static void add_copy(struct search *search, Dwarf_Die *entry, Dwarf_Die *host)
{
	struct inlined_copy copy = { .host = entry_of(host), .host_name = symbol_name_in_dwarf(host) };
	struct inlined_copies *copies = &search->copies;
	Dwarf_Addr base, start, end;

	/* The host has no code, or the linker threw it away and left it at 0. */
	if (!copy.host)
		return;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
		copy.pieces = grow_array(copy.pieces, copy.piece_count, sizeof(*copy.pieces));
		copy.pieces[copy.piece_count++] = (struct extent) { start, end, true };
	}
	if (copy.piece_count)
		find_starts(search, &copy, entry_of(entry));
	copies->at = grow_array(copies->at, copies->count, sizeof(copy));
	copies->at[copies->count++] = copy;
}

/* Under recursion the outermost call is the pass, so nothing within the function is a copy. */
static void search_below(struct search *search, Dwarf_Die *parent, Dwarf_Die *host, int depth)
{
	Dwarf_Die child;

	if (depth == MAX_DEPTH || dwarf_child(parent, &child))
		return;
	do {
		switch (dwarf_tag(&child)) {
		case DW_TAG_inlined_subroutine:
			if (host && is_wanted(search, &child))
				add_copy(search, &child, host);
			else
				search_below(search, &child, host, depth + 1);
			break;
		case DW_TAG_subprogram:
			if (!dwarf_haschildren(&child) || (entry_of(&child) && is_wanted(search, &child)))
				break;
			search_below(search, &child, &child, depth + 1);
			break;
		default:
			search_below(search, &child, host, depth + 1);
		}
	} while (!dwarf_siblingof(&child, &child));
}

/* With split DWARF, @unit has the lines and the addresses, and @entries the rest. */
static bool next_unit(Dwarf *dwarf, Dwarf_CU **handle, Dwarf_Die *unit, Dwarf_Die *entries)
{
	__u8 type;

	if (!dwarf || dwarf_get_units(dwarf, *handle, handle, NULL, &type, unit, entries))
		return false;
	if (type != DW_UT_skeleton || !entries->addr)
		*entries = *unit;
	return true;
}

static void search_all(struct search *search, Dwarf *dwarf)
{
	Dwarf_Attribute producer;
	Dwarf_CU *handle = NULL;
	Dwarf_Die entries;

	while (next_unit(dwarf, &handle, &search->unit, &entries)) {
		const char *compiler = dwarf_formstring(dwarf_attr(&entries, DW_AT_producer, &producer));

		search->is_from_gcc = compiler && !strncmp(compiler, "GNU ", 4);
		search_below(search, &entries, NULL, 0);
	}
}

static bool find_function(Dwarf_Die *parent, __u64 address, Dwarf_Die *found, int depth)
{
	Dwarf_Die child;

	if (depth == MAX_DEPTH || dwarf_child(parent, &child))
		return false;
	do {
		*found = child;
		if ((dwarf_tag(&child) == DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) ||
		    find_function(&child, address, found, depth + 1))
			return true;
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

struct inlined_copies inlined_find(const struct program *program, __u64 address)
{
	Dwarf_Die unit, entries, function;
	struct search search = {};
	Dwarf_CU *handle = NULL;

	while (!search.wanted.name && next_unit(program->dwarf, &handle, &unit, &entries)) {
		if (dwarf_haspc(&unit, address) > 0 && find_function(&entries, address, &function, 0)) {
			function = origin_of(&function);
			search.wanted = identity_of(&function);
		}
	}
	if (search.wanted.name)
		search_all(&search, program->dwarf);
	return search.copies;
}

int inlined_find_by_name(struct inlined_copies *copies, const struct program *program,
			 const char *name)
{
	struct search search = { .typed = name };

	search_all(&search, program->dwarf);
	*copies = search.copies;
	if (search.is_ambiguous)
		return fail("%s has inlined several functions named '%s'; name a caller of one",
			    program->path, name);
	return 0;
}

void inlined_free(struct inlined_copies *copies)
{
	for (size_t i = 0; i < copies->count; i++) {
		free(copies->at[i].starts);
		free(copies->at[i].pieces);
	}
	free(copies->at);
	*copies = (struct inlined_copies) {};
}
