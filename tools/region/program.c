// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "region/go-table.h"
#include "region/program.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/sorted.h"

static bool can_decode(GElf_Half machine)
{
#ifdef __x86_64__
	if (machine == EM_X86_64)
		return true;
#endif
	return machine == EM_AARCH64;
}

static bool find_segment(const struct program *program, __u64 address, GElf_Phdr *segment)
{
	size_t size = program->file.size;

	for (int i = 0; gelf_getphdr(program->file.elf, i, segment); i++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    address - segment->p_vaddr < segment->p_filesz)
			return segment->p_offset <= size &&
			       segment->p_filesz <= size - segment->p_offset &&
			       segment->p_vaddr + segment->p_filesz > address;
	return false;
}

static void add_extent(struct program *program, __u64 start, __u64 size)
{
	GElf_Phdr segment;

	if (!size || !find_segment(program, start, &segment))
		return;
	program->extents = grow_array(program->extents, program->extent_count,
				      sizeof(*program->extents));
	program->extents[program->extent_count++] = (struct extent) {
		start, start + MIN(size, segment.p_vaddr + segment.p_filesz - start), true,
	};
}

/*
 * strip keeps the tables for exceptions, which have an entry for each function. libdw does not
 * decode its start and size, but linkers write 32 bits of each, the start from its own place.
 */
static void add_unwound_extents(struct program *program)
{
	struct elf_section section = elf_file_section(&program->file, ".eh_frame");
	Elf_Data *data = elf_getdata(section.handle, NULL);
	Dwarf_CFI_Entry entry;
	__s32 fields[2];
	__u64 place;

	for (Dwarf_Off offset = 0; data && data->d_buf &&
	     !dwarf_next_cfi(program->file.header.e_ident, data, true, offset, &offset, &entry);) {
		if (dwarf_cfi_cie_p(&entry) ||
		    entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof(fields))
			continue;
		memcpy(fields, entry.fde.start, sizeof(fields));
		place = section.header.sh_addr + (entry.fde.start - (const __u8 *)data->d_buf);
		if (fields[1] > 0)
			add_extent(program, place + fields[0], fields[1]);
	}
}

static int by_start_and_end(const void *a, const void *b)
{
	const struct extent *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(first->end, second->end);
}

static void find_extents(struct program *program)
{
	for (size_t i = 0; i < program->symbol_count; i++)
		if (program->symbols[i].type == STT_FUNC || program->symbols[i].type == STT_NOTYPE)
			add_extent(program, program->symbols[i].address, program->symbols[i].size);
	add_unwound_extents(program);
	if (program->extent_count)
		qsort(program->extents, program->extent_count, sizeof(*program->extents),
		      by_start_and_end);
}

int program_open(struct program *program, const char *path)
{
	struct elf_file *file = &program->file, *debug = &program->debug;

	*program = (struct program) { .path = path };
	if (access(path, R_OK))
		return fail("cannot open %s: %m", path);
	if (elf_file_open_linux(file, path) || elf_file_open_debug(debug, file))
		return -1;
	if (!can_decode(program->file.header.e_machine))
		return fail("%s is built for another architecture (ELF machine %u)", path,
			    program->file.header.e_machine);

	program->dwarf = dwarf_begin_elf(debug->elf ?: file->elf, DWARF_C_READ, NULL);
	program->symbol_count = symbols_read(&program->symbols,
					     elf_file_has_symbols(debug) ? debug : file,
					     program->dwarf);
	program->is_go = elf_file_section(&program->file, ".go.buildinfo").handle;
	if (!program->symbol_count)
		program->symbol_count = go_table_read(&program->symbols, &program->file);
	find_extents(program);
	return 0;
}

void program_close(struct program *program)
{
	free(program->extents);
	free(program->symbols);
	dwarf_end(program->dwarf);
	elf_file_close(&program->debug);
	elf_file_close(&program->file);
	*program = (struct program) {};
}

bool program_code_offset(const struct program *program, __u64 address, __u64 *offset)
{
	GElf_Phdr segment;

	if (!find_segment(program, address, &segment))
		return false;
	*offset = address - segment.p_vaddr + segment.p_offset;
	return true;
}

bool program_decode(const struct program *program, __u64 address, struct instruction *to)
{
	const __u8 *code = (const __u8 *)program->file.bytes;
	size_t size = program->file.size;
	__u64 offset;

	if (!program_code_offset(program, address, &offset))
		return false;
#ifdef __x86_64__
	if (program->file.header.e_machine == EM_X86_64)
		return instruction_from_x86(to, address, code + offset, size - offset);
#endif
	return instruction_from_a64(to, address, code + offset, size - offset);
}

static size_t extents_begun(const struct program *program, __u64 address)
{
	return count_keys_up_to(program->extents, program->extent_count, sizeof(struct extent),
				offsetof(struct extent, start), address);
}

bool program_starts_extent(const struct program *program, __u64 address)
{
	size_t begun = extents_begun(program, address);

	return begun && program->extents[begun - 1].start == address;
}

struct extent program_extent_at(const struct program *program, __u64 address)
{
	size_t begun = extents_begun(program, address);
	struct extent gap = {};
	GElf_Phdr segment;

	if (begun && address < program->extents[begun - 1].end)
		return program->extents[begun - 1];
	if (!find_segment(program, address, &segment))
		return gap;

	gap = (struct extent) { segment.p_vaddr, segment.p_vaddr + segment.p_filesz, false };
	for (struct elf_section section = {}; elf_file_next(&program->file, &section);) {
		const GElf_Shdr *header = &section.header;

		if (header->sh_flags & SHF_EXECINSTR &&
		    address - header->sh_addr < header->sh_size) {
			gap.start = MAX(gap.start, header->sh_addr);
			gap.end = address + MIN(gap.end - address,
						header->sh_size - (address - header->sh_addr));
		}
	}
	if (begun)
		gap.start = MAX(gap.start, program->extents[begun - 1].end);
	if (begun < program->extent_count)
		gap.end = MIN(gap.end, program->extents[begun].start);
	return gap;
}
