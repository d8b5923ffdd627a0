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

/* How a compiler's table of lines shows a loop that was unrolled around a copy. */
enum unrolling { MARKS_EACH_CALL, NEVER_UNROLLS, REPEATS_ROWS };

struct search {
	/* Its name is NULL until something fits @typed. */
	struct identity wanted;
	const char *typed;
	bool is_ambiguous;
	/* The bytes of its own code, or 0. */
	__u64 size;

	/* The unit that has the lines. */
	Dwarf_Die unit;
	enum unrolling unrolling;
	struct inlined_copies copies;
};

static Dwarf_Die origin_of(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *entry;

	for (int i = 0; i < MAX_ORIGINS; i++)
		if (!dwarf_attr(&origin, DW_AT_abstract_origin, &attribute) ||
		    !dwarf_formref_die(&attribute, &origin))
			break;
	return origin;
}

/* dwarf_decl_file() aborts on split DWARF, in elfutils 0.188. */
static const char *file_of(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return basename(dwarf_filesrc(files, number, NULL, NULL) ?: "");
}

static struct identity identity_of(Dwarf_Die *origin)
{
	struct identity identity = { symbol_name_in_dwarf(origin), file_of(origin), 0, 0 };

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

/* Adds a start for each further row like @first. Return: whether the copy has other rows too. */
static bool add_repeats(struct inlined_copy *copy, Dwarf_Lines *lines, size_t count,
			struct row first)
{
	bool has_others = false;

	for (size_t i = 0; i < copy->piece_count; i++) {
		const struct extent *piece = &copy->pieces[i];

		for (size_t j = first_row_from(lines, count, piece->start); j < count; j++) {
			struct row row = read_row(lines, j);

			if (row.address >= piece->end)
				break;
			if (row.line != first.line || row.column != first.column ||
			    strcmp(row.file, first.file))
				has_others |= row.line;
			else if (row.address != *copy->starts &&
				 row.is_statement >= first.is_statement)
				add_start(copy, row.address);
		}
	}
	return has_others;
}

/*
 * One entry stands for all the calls in a loop that was unrolled. GCC gives each call a row at
 * the function's declaration. With LLVM the only signs are a first row that comes again, or a
 * lone row that is longer than the function, and those do not tell where the calls begin.
 */
static void find_starts(struct search *search, struct inlined_copy *copy, __u64 entry)
{
	const struct identity *wanted = &search->wanted;
	struct row first = { 0, wanted->file, wanted->line, wanted->column, true };
	Dwarf_Lines *lines;
	__u64 size = 0;
	size_t count;

	add_start(copy, entry);
	if (search->unrolling == NEVER_UNROLLS || dwarf_getsrclines(&search->unit, &lines, &count))
		return;
	if (search->unrolling == MARKS_EACH_CALL) {
		add_repeats(copy, lines, count, first);
		return;
	}

	for (size_t i = 0; i < copy->piece_count; i++)
		size += copy->pieces[i].end - copy->pieces[i].start;
	first = read_row(lines, first_row_from(lines, count, entry));
	first.is_statement = false;
	if ((!add_repeats(copy, lines, count, first) && size > search->size) ||
	    copy->start_count > 1)
		copy->start_count = 0;
}

static void add_copy(struct search *search, Dwarf_Die *entry, Dwarf_Die *host)
{
	struct inlined_copy copy = {
		.host = entry_of(host), .host_name = symbol_name_in_dwarf(host),
	};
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
			if (!entry_of(&child) || !is_wanted(search, &child))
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
		const char *by = dwarf_formstring(dwarf_attr(&entries, DW_AT_producer, &producer));

		search->unrolling = by && !strncmp(by, "GNU ", strlen("GNU ")) ? MARKS_EACH_CALL :
				    by && !strncmp(by, "Go ", strlen("Go ")) ? NEVER_UNROLLS :
									       REPEATS_ROWS;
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
	struct search search = { .size = program_extent_at(program, address).end - address };
	Dwarf_Die unit, entries, function;
	Dwarf_CU *handle = NULL;

	while (!search.wanted.name && next_unit(program->dwarf, &handle, &unit, &entries)) {
		if (dwarf_haspc(&unit, address) > 0 &&
		    find_function(&entries, address, &function, 0)) {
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
