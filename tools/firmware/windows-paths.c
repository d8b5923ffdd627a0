// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dwarf.h>
#include <string.h>

#include "firmware/line-table.h"
#include "firmware/windows-paths.h"

static bool has_drive(const char *path, size_t length)
{
	return length >= 2 && isalpha((unsigned char)path[0]) && path[1] == ':';
}

static void convert(char *path, size_t length)
{
	if (has_drive(path, length)) {
		path[1] = path[0];
		path[0] = '/';
	}
	for (size_t i = 0; i < length; i++)
		if (path[i] == '\\')
			path[i] = '/';
}

/* Return: the string, if it is in this section. That of a shared debug file is not ours. */
static char *find_in(const Elf_Data *section, const char *text, size_t *length)
{
	size_t offset = (uintptr_t)text - (uintptr_t)section->d_buf;

	if (!text || offset >= section->d_size)
		return NULL;
	*length = strnlen(text, section->d_size - offset);
	return (char *)section->d_buf + offset;
}

void windows_paths_convert(Dwarf *dwarf, const struct elf_file *file)
{
	const Elf_Data info = elf_file_dwarf(file, "info"), lines = elf_file_dwarf(file, "line");
	const Elf_Data strings = elf_file_dwarf(file, "str");
	const Elf_Data paths = elf_file_dwarf(file, "line_str");
	Dwarf_Attribute attribute;
	bool from_windows = false;
	Dwarf_CU *unit = NULL;
	Dwarf_Word offset;
	size_t length;
	Dwarf_Die top;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL)) {
		const char *text = dwarf_formstring(dwarf_attr(&top, DW_AT_comp_dir, &attribute));
		char *folder = find_in(&strings, text, &length) ?: find_in(&paths, text, &length) ?:
			       find_in(&info, text, &length);

		/* Units share their strings, so this one may have been converted already. */
		from_windows |= folder && has_drive(folder, length);
		if (!from_windows)
			continue;
		if (folder)
			convert(folder, length);
		if (!dwarf_formudata(dwarf_attr(&top, DW_AT_stmt_list, &attribute), &offset))
			line_table_paths(line_table_at(lines.d_buf, lines.d_size, offset), convert);
	}
	for (offset = 0; from_windows && offset < paths.d_size; offset += length + 1) {
		char *path = (char *)paths.d_buf + offset;

		length = strnlen(path, paths.d_size - offset);
		convert(path, length);
	}
}
