// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "firmware/line-table.h"

#define LAST_OPCODE 255

/* Return: where the bytes began. Stops at the end. */
static __u8 *skip(struct line_table *table, __u64 size)
{
	__u8 *start = table->next;

	table->next += MIN(size, (__u64)(table->end - start));
	return start;
}

static __u64 take(struct line_table *table, __u64 size)
{
	const __u8 *start = skip(table, size);
	__u64 value = 0;

	for (const __u8 *byte = table->next; byte > start;)
		value = value << 8 | *--byte;
	return value;
}

static __u64 take_leb128(struct line_table *table)
{
	__u64 value = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80; shift += 7) {
		byte = take(table, 1);
		value |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return value;
}

/* Return: a reader of the next @size bytes, which @table passes over. */
static struct line_table take_part(struct line_table *table, __u64 size)
{
	__u8 *start = skip(table, size);

	return (struct line_table) { .next = start, .end = table->next };
}

struct line_table line_table_at(__u8 *section, size_t size, __u64 offset)
{
	struct line_table rest = { .next = section + MIN(offset, size), .end = section + size };
	__u64 length = take(&rest, 4);
	bool is_64_bit = length == DWARF3_LENGTH_64_BIT;
	struct line_table table = take_part(&rest, is_64_bit ? take(&rest, 8) : length), header;
	int version = take(&table, 2);

	/* The sizes of an address and of a segment. */
	skip(&table, version >= 5 ? 2 : 0);
	header = take_part(&table, take(&table, is_64_bit ? 8 : 4));
	table.version = version;
	table.is_64_bit = is_64_bit;
	table.instruction_size = take(&header, 1);
	/* The operations in an instruction, the default of is_stmt, and the least line step. */
	skip(&header, version >= 4 ? 3 : 2);
	table.line_range = take(&header, 1);
	table.first_special = take(&header, 1);
	table.operand_counts = header.next;
	if (version < 2 || version > 5 || !table.line_range ||
	    table.first_special <= DW_LNS_fixed_advance_pc ||
	    header.end - header.next < table.first_special - 1)
		return (struct line_table) { .next = table.end, .end = table.end };
	return table;
}

/* Return: false at the empty one that ends a list. */
static bool take_path(struct line_table *list, void (*visit)(char *path, size_t length))
{
	size_t length = strnlen((char *)list->next, list->end - list->next);

	visit((char *)skip(list, length + 1), length);
	return length;
}

void line_table_paths(struct line_table table, void (*visit)(char *path, size_t length))
{
	struct line_table list = { .end = table.next };

	if (!table.version || table.version >= 5)
		return;
	list.next = table.operand_counts + table.first_special - 1;
	while (take_path(&list, visit))
		continue;
	/* Each file has a folder, a time and a size. */
	while (take_path(&list, visit))
		for (int i = 0; i < 3; i++)
			take_leb128(&list);
}

/* Return: how far an opcode that is not an extended one advances the address. */
static __u64 advance(struct line_table *table, __u8 opcode)
{
	if (opcode == DW_LNS_const_add_pc)
		opcode = LAST_OPCODE;
	if (opcode >= table->first_special)
		return (opcode - table->first_special) / table->line_range *
		       table->instruction_size;
	if (opcode == DW_LNS_advance_pc)
		return take_leb128(table) * table->instruction_size;
	if (opcode == DW_LNS_fixed_advance_pc)
		return take(table, 2);
	for (int i = 0; i < table->operand_counts[opcode - 1]; i++)
		take_leb128(table);
	return 0;
}

bool line_table_next(struct line_table *table, struct sequence *sequence)
{
	bool started = false;

	*sequence = (struct sequence) { .bytes = table->next };
	while (table->next < table->end) {
		__u8 opcode = take(table, 1);
		struct line_table extended;

		if (opcode) {
			sequence->end += advance(table, opcode);
			continue;
		}
		extended = take_part(table, take_leb128(table));
		opcode = take(&extended, 1);
		if (opcode == DW_LNE_end_sequence) {
			sequence->size = table->next - sequence->bytes;
			return true;
		}
		if (opcode == DW_LNE_set_address) {
			sequence->end = take(&extended, sizeof(sequence->end));
			sequence->start = started ? sequence->start : sequence->end;
			started = true;
		}
	}
	return false;
}

void sequence_erase(const struct sequence *sequence)
{
	memset(sequence->bytes, DW_LNS_set_basic_block, sequence->size);
}
