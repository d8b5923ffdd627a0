// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "region/go-table.h"
#include "util/alloc.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/* Each offset counts from the header. */
struct header {
	__u32 magic;
	__u8 unused[3], pointer_size;
	__u64 function_count, file_count, text_start;
	__u64 names_offset, other_offsets[3], rows_offset;
};

/* One more row follows the last function, for its end. @details counts from the first row. */
struct row {
	__u32 from_text_start, details;
};

struct details {
	__u32 from_text_start, name;
};

struct table {
	const char *bytes;
	size_t size;
};

static bool take(const struct table *table, __u64 offset, void *to, size_t size)
{
	return offset <= table->size && size <= table->size - offset &&
	       memcpy(to, table->bytes + offset, size);
}

static const char *name_at(const struct table *table, __u64 offset)
{
	return offset < table->size && memchr(table->bytes + offset, '\0', table->size - offset) ?
	       table->bytes + offset : NULL;
}

size_t go_table_read(struct symbol **symbols, const struct elf_file *file)
{
	Elf_Data *data = elf_getdata(elf_file_section(file, ".gopclntab").handle ?:
				     elf_file_section(file, ".data.rel.ro.gopclntab").handle, NULL);
	struct table table = { data ? data->d_buf : NULL, data && data->d_buf ? data->d_size : 0 };
	struct details details;
	struct header header;
	struct row rows[2];
	size_t count = 0;

	if (!take(&table, 0, &header, sizeof(header)) || header.pointer_size != sizeof(__u64) ||
	    (header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) || !header.text_start)
		return 0;

	for (; count < header.function_count; count++) {
		const char *name = NULL;

		if (take(&table, header.rows_offset + count * sizeof(*rows), rows, sizeof(rows)) &&
		    take(&table, header.rows_offset + rows->details, &details, sizeof(details)))
			name = name_at(&table, header.names_offset + details.name);
		if (!name)
			break;
		*symbols = grow_array(*symbols, count, sizeof(**symbols));
		(*symbols)[count] = (struct symbol) {
			.name = name, .address = header.text_start + rows->from_text_start,
			.size = rows[1].from_text_start - rows->from_text_start,
			.type = STT_FUNC, .binding = STB_GLOBAL,
		};
	}
	return count;
}
