// SPDX-License-Identifier: GPL-2.0
/* What an ELF file's own tables say about an offset in it. */

#include <linux/elf.h>
#include <linux/slab.h>

#include "code.h"

#define UNWIND_SECTION ".eh_frame"

/**
 * struct unwind_entry - the head of a record in that section, as linkers write it
 * @size: the bytes that follow this member
 * @common: 0 unless the record is that of a function
 * @start: the distance from this member to the function
 * @length: the function's size
 */
struct unwind_entry {
	u32 size;
	u32 common;
	s32 start;
	u32 length;
};

static bool read_header(struct file *file, struct elf64_hdr *header)
{
	return region_read_file(file, 0, header, sizeof(*header)) &&
	       !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 && elf_check_arch(header);
}

/* Return: whether it is an ELF file with the kernel's own instruction set. */
bool region_is_native(struct file *file)
{
	struct elf64_hdr header;

	return read_header(file, &header);
}

static bool find_code(struct file *file, const struct elf64_hdr *header, u64 offset,
		      struct elf64_phdr *segment)
{
	int i;

	for (i = 0; i < header->e_phnum; i++) {
		if (!region_read_file(file, header->e_phoff + i * sizeof(*segment), segment,
				      sizeof(*segment)))
			return false;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    offset - segment->p_offset < segment->p_filesz)
			return true;
	}
	return false;
}

bool region_is_in_code(struct file *file, loff_t offset)
{
	struct elf64_phdr segment;
	struct elf64_hdr header;

	return read_header(file, &header) && find_code(file, &header, offset, &segment);
}

static bool read_section(struct file *file, const struct elf64_hdr *header, int index,
			 struct elf64_shdr *to)
{
	return index < header->e_shnum &&
	       region_read_file(file, header->e_shoff + index * sizeof(*to), to, sizeof(*to));
}

/* By its name, because a static program has no segment for it. */
static bool find_unwind_section(struct file *file, const struct elf64_hdr *header,
				struct elf64_shdr *section)
{
	char name[sizeof(UNWIND_SECTION)];
	struct elf64_shdr names;
	int i;

	if (!read_section(file, header, header->e_shstrndx, &names))
		return false;
	for (i = 0; read_section(file, header, i, section); i++)
		if (region_read_file(file, names.sh_offset + section->sh_name, name,
				     sizeof(name)) &&
		    !memcmp(name, UNWIND_SECTION, sizeof(name)))
			return true;
	return false;
}

/* Return: whether a function has @address. Then @function has its addresses. */
static bool search_entries(struct file *file, const struct elf64_shdr *section, u64 address,
			   void *page, struct region_span *function)
{
	struct unwind_entry entry;
	u64 at, read_from = 0, read_size = 0, start;

	for (at = 0; at + sizeof(entry) <= section->sh_size; at += sizeof(u32) + entry.size) {
		if (at + sizeof(entry) > read_from + read_size) {
			read_from = at;
			read_size = min_t(u64, section->sh_size - at, PAGE_SIZE);
			if (!region_read_file(file, section->sh_offset + at, page, read_size))
				return false;
			cond_resched();
		}
		memcpy(&entry, page + (at - read_from), sizeof(entry));
		if (!entry.size)
			return false;
		start = section->sh_addr + at + offsetof(struct unwind_entry, start) + entry.start;
		if (entry.common && address - start < entry.length) {
			*function = (struct region_span) { start, start + entry.length };
			return true;
		}
	}
	return false;
}

/* strip keeps the tables for exceptions. Return: whether they have a function at @offset. */
bool region_function_around(struct file *file, loff_t offset, struct region_span *function)
{
	struct elf64_shdr section;
	struct elf64_phdr segment;
	struct elf64_hdr header;
	bool found;
	void *page;
	u64 bias;

	if (!read_header(file, &header) || !find_code(file, &header, offset, &segment) ||
	    !find_unwind_section(file, &header, &section))
		return false;
	bias = segment.p_vaddr - segment.p_offset;
	page = kmalloc(PAGE_SIZE, GFP_KERNEL);
	found = page && search_entries(file, &section, offset + bias, page, function);
	kfree(page);
	if (!found)
		return false;
	function->start -= bias;
	function->end -= bias;
	return function->start >= 0;
}
