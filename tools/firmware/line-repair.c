// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/line-repair.h"
#include "firmware/line-table.h"
#include "util/alloc.h"

static const __u8 set_file[] = { DW_LNS_set_file, 1 };

static void add_table(FILE *to, const __u8 *start, struct line_table table)
{
	const __u8 *header = start + sizeof(__u32);
	struct line_table measured = table;
	__u32 length = table.next - header;
	struct sequence sequence;

	while (line_table_next(&measured, &sequence))
		length += sizeof(set_file) + sequence.size;
	fwrite(&length, sizeof(length), 1, to);
	fwrite(header, table.next - header, 1, to);
	while (line_table_next(&table, &sequence)) {
		fwrite(set_file, sizeof(set_file), 1, to);
		fwrite(sequence.bytes, sequence.size, 1, to);
	}
}

struct line_repair line_repair(const struct elf_file *file, Dwarf *dwarf)
{
	const Elf_Data info = elf_file_dwarf(file, "info"), lines = elf_file_dwarf(file, "line");
	struct line_repair repair = {};
	Dwarf_Attribute attribute;
	Dwarf_CU *unit = NULL;
	Dwarf_Word offset;
	FILE *to = NULL;
	Dwarf_Die top;
	__u8 type;

	while (lines.d_size && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, NULL)) {
		struct line_table table;
		size_t place;
		__u32 moved;

		if ((type != DW_UT_compile && type != DW_UT_skeleton) ||
		    dwarf_formudata(dwarf_attr(&top, DW_AT_stmt_list, &attribute), &offset))
			continue;
		table = line_table_at(lines.d_buf, lines.d_size, offset);
		place = (uintptr_t)attribute.valp - (uintptr_t)info.d_buf;
		if (table.version != 5 || table.is_64_bit || table.next == table.end ||
		    place >= info.d_size || info.d_size - place < sizeof(moved))
			continue;
		if (!to) {
			repair.info.d_buf = memcpy(checked(malloc(info.d_size)), info.d_buf,
						   info.d_size);
			repair.info.d_size = info.d_size;
			to = checked(open_memstream((char **)&repair.lines.d_buf,
						    &repair.lines.d_size));
			fwrite(lines.d_buf, lines.d_size, 1, to);
		}
		/* Only in a damaged file do units share a table, which could then fill memory. */
		if ((size_t)ftell(to) > 3 * lines.d_size)
			break;
		moved = ftell(to);
		memcpy((char *)repair.info.d_buf + place, &moved, sizeof(moved));
		add_table(to, (__u8 *)lines.d_buf + offset, table);
	}
	if (to && fclose(to))
		checked(NULL);
	return repair;
}
