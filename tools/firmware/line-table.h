/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sequences of DWARF's line table, each of which covers one run of code. libdw mixes
 * their rows by address, and does not say where in the section they are.
 */
#ifndef TOOLS_FIRMWARE_LINE_TABLE_H
#define TOOLS_FIRMWARE_LINE_TABLE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct sequence {
	__u64 start, end;
	/* Its opcodes. */
	__u8 *bytes;
	size_t size;
};

/* One source file's part of the section, which must be little-endian. */
struct line_table {
	__u8 *next, *end;
	__u8 *operand_counts;
	int version;
	bool is_64_bit;
	__u8 instruction_size, line_range, first_special;
};

/* A table that is damaged has no more sequences from there on. */
struct line_table line_table_at(__u8 *section, size_t size, __u64 offset);
bool line_table_next(struct line_table *table, struct sequence *sequence);
/* Visits the folders and files of a new @table. From DWARF 5 on, they are in another section. */
void line_table_paths(struct line_table table, void (*visit)(char *path, size_t length));
/* Overwrites it with opcodes that make no row. */
void sequence_erase(const struct sequence *sequence);

#endif
