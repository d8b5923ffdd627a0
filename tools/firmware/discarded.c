// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "firmware/discarded.h"
#include "firmware/line-table.h"
#include "util/alloc.h"
#include "util/names.h"

/* No function, nor any object file's section, reaches from 0 to here. */
#define OUT_OF_REACH	(16 << 20)
#define MAX_DEPTH	200

struct eraser {
	const struct code *lowest;
	Elf_Data info, lines, range_lists;
	Dwarf_Die unit;
	/* Those of the unit's discarded functions. */
	__u64 *sizes;
	size_t size_count;
	/* The sequences at 0 that could be real, and where the lowest of the others starts. */
	struct sequence *doubtful;
	size_t doubtful_count;
	__u64 next_start;
};

static void clear(const Elf_Data *section, __u64 offset, size_t size)
{
	if (offset < section->d_size && size <= section->d_size - offset)
		memset((char *)section->d_buf + offset, 0, size);
}

/* Return: its value, or all ones. */
static Dwarf_Word number_of(Dwarf_Die *entry, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? ~0UL : value;
}

/* Before DWARF 5, linkers empty a list themselves. Since then, a zero byte ends one. */
static void erase_range_list(struct eraser *eraser, Dwarf_Die *entry)
{
	const Elf_Data *lists = &eraser->range_lists;
	Dwarf_Word offset = number_of(entry, DW_AT_ranges);
	Dwarf_Attribute attribute;
	Dwarf_Half version = 0;

	dwarf_cu_info(entry->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	if (version < 5 || !dwarf_attr(entry, DW_AT_ranges, &attribute))
		return;
	if (attribute.form == DW_FORM_rnglistx) {
		Dwarf_Word base = number_of(&eraser->unit, DW_AT_rnglists_base);
		__u32 slot;

		if (base >= lists->d_size || offset >= (lists->d_size - base) / sizeof(slot))
			return;
		memcpy(&slot, (char *)lists->d_buf + base + offset * sizeof(slot), sizeof(slot));
		offset = base + slot;
	}
	clear(lists, offset, 1);
}

/* Leaves it, and whatever was inlined in it, with no addresses. */
static void erase_entry(struct eraser *eraser, Dwarf_Die *entry, int depth)
{
	Dwarf_Attribute size;
	Dwarf_Die child;

	if (dwarf_attr(entry, DW_AT_high_pc, &size))
		clear(&eraser->info, (uintptr_t)size.valp - (uintptr_t)eraser->info.d_buf,
		      size.form == DW_FORM_data8 ? 8 : size.form == DW_FORM_data4 ? 4 : 0);
	erase_range_list(eraser, entry);
	if (depth == MAX_DEPTH || dwarf_child(entry, &child))
		return;
	do {
		/* A nested function, such as a lambda, is kept or discarded by itself. */
		if (dwarf_tag(&child) != DW_TAG_subprogram)
			erase_entry(eraser, &child, depth + 1);
	} while (!dwarf_siblingof(&child, &child));
}

static bool is_really_at_zero(const struct code *code, Dwarf_Die *function, __u64 size)
{
	const char *name = symbol_name_in_dwarf(function);

	for (size_t i = 0; name && i < code->symbol_count && !code->symbols[i]->address; i++)
		if (name_fits(name, code->symbols[i]->name) &&
		    (!code->symbols[i]->size || code->symbols[i]->size == size))
			return true;
	return false;
}

static int check_function(Dwarf_Die *function, void *context)
{
	struct eraser *eraser = context;
	Dwarf_Addr base, start, end;

	if (dwarf_ranges(function, 0, &base, &start, &end) <= 0 || start ||
	    is_really_at_zero(eraser->lowest, function, end))
		return DWARF_CB_OK;
	eraser->sizes = grow_array(eraser->sizes, eraser->size_count, sizeof(*eraser->sizes));
	eraser->sizes[eraser->size_count++] = end;
	erase_entry(eraser, function, 0);
	return DWARF_CB_OK;
}

static void check_unit(struct eraser *eraser)
{
	struct line_table table = line_table_at(eraser->lines.d_buf, eraser->lines.d_size,
						number_of(&eraser->unit, DW_AT_stmt_list));
	struct sequence sequence;

	/* No real sequence is empty. */
	eraser->sizes = grow_array(NULL, 0, sizeof(*eraser->sizes));
	eraser->size_count = 1;
	dwarf_getfuncs(&eraser->unit, check_function, eraser, 0);
	qsort(eraser->sizes, eraser->size_count, sizeof(*eraser->sizes), compare_u64);

	while (line_table_next(&table, &sequence)) {
		if (sequence.start) {
			eraser->next_start = MIN(eraser->next_start, sequence.start);
		} else if (eraser->lowest->start ||
			   bsearch(&sequence.end, eraser->sizes, eraser->size_count,
				   sizeof(*eraser->sizes), compare_u64)) {
			sequence_erase(&sequence);
		} else {
			eraser->doubtful = grow_array(eraser->doubtful, eraser->doubtful_count,
						      sizeof(sequence));
			eraser->doubtful[eraser->doubtful_count++] = sequence;
		}
	}
	free(eraser->sizes);
}

/* Assembly need not declare its functions. The real code is that which best fills the room. */
static void settle_doubts(const struct eraser *eraser)
{
	const struct sequence *all = eraser->doubtful;
	size_t longest_count = 0;
	__u64 longest = 0;

	for (size_t i = 0; i < eraser->doubtful_count; i++)
		if (all[i].end <= eraser->next_start)
			longest = MAX(longest, all[i].end);
	for (size_t i = 0; i < eraser->doubtful_count; i++)
		longest_count += all[i].end == longest;
	for (size_t i = 0; i < eraser->doubtful_count; i++)
		if (all[i].end != longest || longest_count > 1)
			sequence_erase(&all[i]);
}

void discarded_erase(Dwarf *dwarf, const struct elf_file *file, const struct code *lowest)
{
	struct eraser eraser = {
		.lowest = lowest, .next_start = lowest->end,
		.info = elf_file_dwarf(file, "info"), .lines = elf_file_dwarf(file, "line"),
		.range_lists = elf_file_dwarf(file, "rnglists"),
	};
	Dwarf_CU *unit = NULL;
	__u8 type;

	if (lowest->start >= OUT_OF_REACH || !eraser.lines.d_size)
		return;
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &eraser.unit, NULL))
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			check_unit(&eraser);
	settle_doubts(&eraser);
	free(eraser.doubtful);
}
