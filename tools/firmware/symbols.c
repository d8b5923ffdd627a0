// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/symbols.h"
#include "util/alloc.h"

struct reader {
	const struct elf_file *file;
	struct symbol *symbols;
	size_t count;
	bool has_local_functions;
	/* The source file whose local symbols are being read. */
	const char *source;
};

/* armlink also starts the names of real functions with $, as in $Sub$$main. */
enum mark symbol_mark(const struct symbol *symbol)
{
	const char *name = symbol->name;

	if (name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
		return NO_MARK;
	return name[1] == 'd' ? DATA_MARK : strchr("atx", name[1]) ? CODE_MARK : NO_MARK;
}

static void add(struct reader *reader, struct symbol symbol)
{
	symbol.is_ifunc = symbol.type == STT_GNU_IFUNC;
	if (symbol.is_ifunc)
		symbol.type = STT_FUNC;
	if (reader->file->header.e_machine == EM_ARM && symbol.type == STT_FUNC) {
		symbol.is_thumb = symbol.address & 1;
		symbol.address &= ~1ULL;
	}
	if (symbol.binding == STB_LOCAL) {
		symbol.file = reader->source;
		reader->has_local_functions |= symbol.type == STT_FUNC;
	}
	reader->symbols = grow_array(reader->symbols, reader->count, sizeof(symbol));
	reader->symbols[reader->count++] = symbol;
}

static void read_table(struct reader *reader, const struct elf_section *table)
{
	Elf_Data *entries = elf_getdata(table->handle, NULL);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		const struct symbol symbol = {
			.name = elf_strptr(reader->file->elf, table->header.sh_link, entry.st_name),
			.address = entry.st_value, .size = entry.st_size, .section = entry.st_shndx,
			.type = GELF_ST_TYPE(entry.st_info), .binding = GELF_ST_BIND(entry.st_info),
		};
		bool has_name = symbol.name && *symbol.name;

		if (symbol.type == STT_FILE)
			reader->source = has_name ? symbol.name : NULL;
		else if (has_name && symbol.section != SHN_UNDEF && symbol.type != STT_SECTION)
			add(reader, symbol);
	}
}

/* Return: the one section of code that has all these bytes, or SHN_UNDEF. */
static size_t section_of(const struct elf_file *file, __u64 start, __u64 end)
{
	size_t found = SHN_UNDEF;

	for (struct elf_section section = {}; elf_file_next(file, &section);) {
		const GElf_Shdr *header = &section.header;

		if (!(header->sh_flags & SHF_EXECINSTR) || start < header->sh_addr ||
		    end - header->sh_addr > header->sh_size)
			continue;
		if (found)
			return SHN_UNDEF;
		found = elf_ndxscn(section.handle);
	}
	return found;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

const char *symbol_name_in_dwarf(Dwarf_Die *function)
{
	return text_attribute(function, DW_AT_linkage_name) ?: text_attribute(function, DW_AT_name);
}

static int add_from_dwarf(Dwarf_Die *function, void *context)
{
	const char *name = symbol_name_in_dwarf(function);
	struct reader *reader = context;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	/* A function that the linker threw away is left at address 0. */
	while (name && *name && (next = dwarf_ranges(function, next, &base, &start, &end)) > 0)
		if (start && start < end)
			add(reader, (struct symbol) {
				.name = name, .address = start, .size = end - start,
				.section = section_of(reader->file, start, end), .type = STT_FUNC,
			});
	return DWARF_CB_OK;
}

/* Adds the functions that the table lacks. */
static void read_dwarf(struct reader *reader, Dwarf *dwarf)
{
	__autofree __u64 *named = checked(calloc(reader->count + 1, sizeof(*named)));
	size_t kept = reader->count, named_count = 0;
	Dwarf_CU *unit = NULL;
	Dwarf_Die top;

	for (size_t i = 0; i < reader->count; i++)
		if (reader->symbols[i].type == STT_FUNC)
			named[named_count++] = reader->symbols[i].address;
	qsort(named, named_count, sizeof(*named), compare_u64);

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL)) {
		reader->source = dwarf_diename(&top);
		dwarf_getfuncs(&top, add_from_dwarf, reader, 0);
	}
	for (size_t i = kept; i < reader->count; i++) {
		const struct symbol *symbol = &reader->symbols[i];

		if (symbol->section &&
		    !bsearch(&symbol->address, named, named_count, sizeof(*named), compare_u64))
			reader->symbols[kept++] = *symbol;
	}
	reader->count = kept;
}

size_t symbols_read(struct symbol **symbols, const struct elf_file *file, Dwarf *dwarf)
{
	struct reader reader = { .file = file };

	for (struct elf_section section = {}; elf_file_next(file, &section);) {
		if (section.header.sh_type == SHT_SYMTAB) {
			read_table(&reader, &section);
			break;
		}
	}
	/* ld's --discard-all and armlink's --no_locals leave static functions only in DWARF. */
	if (dwarf && !reader.has_local_functions)
		read_dwarf(&reader, dwarf);
	*symbols = reader.symbols;
	return reader.count;
}
