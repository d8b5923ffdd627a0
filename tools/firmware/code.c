// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "firmware/code.h"
#include "util/alloc.h"

static void append(const struct symbol ***list, size_t *count, const struct symbol *symbol)
{
	*list = grow_array(*list, *count, sizeof(**list));
	(*list)[(*count)++] = symbol;
}

static int symbols_by_address(const void *a, const void *b)
{
	const struct symbol *first = *(const struct symbol **)a;
	const struct symbol *second = *(const struct symbol **)b;

	return COMPARE(first->address, second->address) ?: COMPARE(first, second);
}

static void sort_symbols(const struct symbol **list, size_t count)
{
	if (count)
		qsort(list, count, sizeof(*list), symbols_by_address);
}

static int by_start(const void *a, const void *b)
{
	const struct code *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(first->section, second->section);
}

/* section(".data") on a function leaves no flag to say so. */
static bool holds_code(const struct code *code)
{
	if (code->start >= code->end)
		return false;
	for (size_t i = 0; i < code->symbol_count; i++)
		if (code->symbols[i]->type == STT_FUNC)
			return true;
	for (size_t i = 0; i < code->mark_count; i++)
		if (symbol_mark(code->marks[i]) == CODE_MARK)
			return true;
	return code->flags & SHF_EXECINSTR;
}

/*
 * A section belongs to a segment by its place in the file, not by its address: armlink gives
 * a segment only its load address. The search starts at *@last, the section before's segment.
 */
static __u64 load_address(Elf *elf, const GElf_Shdr *section, size_t *last)
{
	size_t count = 0;
	GElf_Phdr segment;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count; i++, *last = (*last + 1) % count)
		if (gelf_getphdr(elf, *last, &segment) && segment.p_type == PT_LOAD &&
		    section->sh_offset - segment.p_offset < segment.p_filesz)
			return segment.p_paddr + section->sh_offset - segment.p_offset;
	return section->sh_addr;
}

static bool is_in_memory(const GElf_Shdr *section)
{
	return section->sh_flags & SHF_ALLOC && !(section->sh_flags & (SHF_TLS | SHF_COMPRESSED));
}

static bool next_in_memory(const struct elf_file *file, struct elf_section *section)
{
	while (elf_file_next(file, section))
		if (is_in_memory(&section->header))
			return true;
	return false;
}

/* A debug file has the program's sections in the same order, but without their bytes. */
static void read_sections(struct code *by_index, const struct elf_file *program,
			  const struct elf_file *symbol_file)
{
	struct elf_section section = {}, twin = {};
	size_t segment = 0;

	while (next_in_memory(symbol_file, &section)) {
		struct code *code = &by_index[elf_ndxscn(section.handle)];
		const GElf_Shdr *header = &section.header;
		struct elf_section next = twin;

		*code = (struct code) {
			.name = section.name, .section = code - by_index, .flags = header->sh_flags,
			.start = header->sh_addr, .end = header->sh_addr + header->sh_size,
			.load_address = header->sh_addr,
		};
		/* strip can remove a section altogether. */
		if (!next_in_memory(program, &next) || next.header.sh_addr != header->sh_addr ||
		    next.header.sh_size != header->sh_size)
			continue;
		twin = next;
		if (twin.header.sh_type != SHT_NOBITS) {
			code->bytes = program->bytes + twin.header.sh_offset;
			code->load_address = load_address(program->elf, &twin.header, &segment);
		}
	}
}

size_t code_find(struct code **found, const struct elf_file *program,
		 const struct elf_file *symbol_file, const struct symbol *symbols, size_t count)
{
	size_t sections = 0, kept = 0;
	struct code *all;

	elf_getshdrnum(symbol_file->elf, &sections);
	all = checked(calloc(sections + 1, sizeof(*all)));
	read_sections(all, program, symbol_file);

	for (size_t i = 0; i < count; i++) {
		const struct symbol *symbol = &symbols[i];
		struct code *code = &all[symbol->section < sections ? symbol->section : 0];

		if (symbol->address < code->start || symbol->address >= code->end)
			continue;
		if (symbol_mark(symbol))
			append(&code->marks, &code->mark_count, symbol);
		else
			append(&code->symbols, &code->symbol_count, symbol);
	}
	for (struct code *code = all; code < all + sections; code++) {
		if (holds_code(code)) {
			sort_symbols(code->marks, code->mark_count);
			sort_symbols(code->symbols, code->symbol_count);
			all[kept++] = *code;
		} else {
			free(code->marks);
			free(code->symbols);
		}
	}
	qsort(all, kept, sizeof(*all), by_start);
	*found = all;
	return kept;
}

void code_free(struct code *code, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(code[i].marks);
		free(code[i].symbols);
	}
	free(code);
}

static size_t count_up_to(const struct symbol **list, size_t count, __u64 address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list[middle]->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t code_marks_up_to(const struct code *code, __u64 address)
{
	return count_up_to(code->marks, code->mark_count, address);
}

size_t code_symbols_up_to(const struct code *code, __u64 address)
{
	return count_up_to(code->symbols, code->symbol_count, address);
}
