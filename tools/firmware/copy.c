// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "firmware/copy.h"
#include "firmware/line-repair.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

struct note {
	GElf_Nhdr header;
	char owner[sizeof(ELF_NOTE_GNU)];
	__u8 id[BUILD_ID_SIZE];
};

struct writer {
	const struct image *image;
	int copy;
	Elf *elf;
	/* A call to libelf has failed. Each of them takes the NULL that an earlier one gave. */
	bool failed;
	/* The names of both sections and symbols. */
	FILE *names;
	/* By the index of the section, which is the same in the copy. */
	const struct code **code;
	/* The section that the functions there are said to be in. */
	size_t *home;
	struct line_repair repair;
	Elf_Data *symbols;
	size_t symbol_count;
};

static size_t add_name(struct writer *writer, const char *name)
{
	size_t offset = ftell(writer->names);

	fwrite(name, strlen(name) + 1, 1, writer->names);
	return offset;
}

/* The section takes its size from @header, and @bytes must last until it is written. */
static Elf_Scn *add_section(struct writer *writer, const char *name, GElf_Shdr header,
			    const void *bytes, Elf_Type type)
{
	Elf_Scn *section = elf_newscn(writer->elf);
	Elf_Data *data = elf_newdata(section);

	header.sh_name = add_name(writer, name);
	header.sh_addralign = type == ELF_T_SYM ? 8 : type == ELF_T_NHDR ? 4 : 1;
	writer->failed |= !data || !gelf_update_shdr(section, &header);
	if (data)
		*data = (Elf_Data) {
			.d_buf = (void *)bytes, .d_size = header.sh_size, .d_type = type,
			.d_align = header.sh_addralign, .d_version = EV_CURRENT,
		};
	return section;
}

static bool is_dwarf(const char *name)
{
	return !strncmp(name, ".debug_", 7) || !strncmp(name, ".zdebug_", 8) ||
	       !strcmp(name, ".gnu_debugaltlink");
}

/* For a section that is not code. libdw has unpacked the DWARF that it knows. */
static void add_other(struct writer *writer, const struct elf_section *section)
{
	__autofree char *unpacked = NULL;
	const Elf_Data *data = elf_rawdata(section->handle, NULL) ?: &(Elf_Data) {};
	GElf_Shdr header = section->header;
	const char *name = section->name;

	if (header.sh_type != SHT_ARM_EXIDX)
		header.sh_link = 0;
	header.sh_flags &= SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_COMPRESSED;
	header.sh_entsize = 0;
	header.sh_info = 0;
	/* Nothing may be in memory at 0; add_code() says why. */
	if (!header.sh_addr)
		header.sh_flags &= ~SHF_ALLOC;
	if (!strncmp(name, ".zdebug_", 8) && data->d_buf && data->d_size >= 4 &&
	    memcmp(data->d_buf, "ZLIB", 4)) {
		unpacked = text_of(".%s", name + 2);
		name = unpacked;
	}
	if (writer->repair.info.d_buf && !strcmp(name, ".debug_info"))
		data = &writer->repair.info;
	if (writer->repair.lines.d_buf && !strcmp(name, ".debug_line"))
		data = &writer->repair.lines;
	header.sh_size = data->d_size;
	add_section(writer, name + !strcmp(name, ".text"), header, data->d_buf, ELF_T_BYTE);
}

/*
 * perf 6.1 ends each question to addr2line with one about address 0, and waits for ever
 * unless that is unknown. So a section at 0 is not said to be in memory, and gets a stand-in
 * that starts one byte later.
 */
static void add_code(struct writer *writer, const struct code *code)
{
	const GElf_Shdr header = {
		.sh_type = code->bytes ? SHT_PROGBITS : SHT_NOBITS,
		.sh_flags = SHF_EXECINSTR | (code->flags & SHF_WRITE) |
			    (code->start ? SHF_ALLOC : 0),
		.sh_addr = code->start, .sh_size = code->end - code->start,
	};

	add_section(writer, code->name + !strcmp(code->name, ".text"), header, code->bytes,
		    ELF_T_BYTE);
}

static size_t add_stand_in(struct writer *writer, const struct code *code)
{
	const GElf_Shdr header = {
		.sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = 1, .sh_size = code->end - 1,
	};

	return elf_ndxscn(add_section(writer, ".extpmu.from1", header, NULL, ELF_T_BYTE));
}

/* Links to other files, and tables in which perf would find further symbols, stay behind. */
static bool is_wanted(const struct elf_section *section)
{
	switch (section->header.sh_type) {
	case SHT_PROGBITS:
	case SHT_NOBITS:
		return section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR);
	case SHT_ARM_ATTRIBUTES:
	case SHT_ARM_EXIDX:
		return true;
	default:
		return false;
	}
}

static void add_sections(struct writer *writer)
{
	const struct image *image = writer->image;

	for (size_t i = 0; i < image->code_count; i++)
		writer->code[image->code[i].section] = &image->code[i];
	for (struct elf_section section = {}; elf_file_next(image_symbol_file(image), &section);) {
		const struct code *code = writer->code[elf_ndxscn(section.handle)];

		if (code)
			add_code(writer, code);
		else if (is_wanted(&section) && !is_dwarf(section.name))
			add_other(writer, &section);
		else
			add_section(writer, "", (GElf_Shdr) {}, NULL, ELF_T_BYTE);
	}
	for (const struct code *code = image->code; code < image->code + image->code_count; code++)
		writer->home[code->section] = code->start ? code->section :
							    add_stand_in(writer, code);
	for (struct elf_section section = {}; elf_file_next(image_dwarf_file(image), &section);)
		if (writer->copy == MAIN_COPY && section.header.sh_type == SHT_PROGBITS &&
		    is_dwarf(section.name))
			add_other(writer, &section);
}

static void add_symbol(struct writer *writer, const struct symbol *symbol)
{
	GElf_Sym entry = {
		.st_name = add_name(writer, symbol->name), .st_shndx = symbol->section,
		.st_value = symbol->address | symbol->is_thumb, .st_size = symbol->size,
		.st_info = GELF_ST_INFO(symbol->binding, symbol->type),
	};

	writer->failed |= !gelf_update_sym(writer->symbols, writer->symbol_count++, &entry);
}

/* Marks keep their sections, for they tell objdump Arm from Thumb, and code from data. */
static void add_linkers_symbols(struct writer *writer, bool local)
{
	const char *file = NULL;

	for (size_t i = 0; i < writer->image->symbol_count; i++) {
		struct symbol symbol = writer->image->symbols[i];

		if (local ? symbol.binding != STB_LOCAL : symbol.binding == STB_LOCAL)
			continue;
		if (symbol.file != file)
			add_symbol(writer, &(struct symbol) {
				.name = symbol.file ?: "", .section = SHN_ABS, .type = STT_FILE,
			});
		file = symbol.file;
		if (!local || !symbol_mark(&symbol))
			symbol.section = SHN_ABS;
		add_symbol(writer, &symbol);
	}
}

static void add_function(struct writer *writer, const struct function *function)
{
	const struct symbol *symbol = function->symbol;
	__autofree char *name = name_for_perf(function->name);

	add_symbol(writer, &(struct symbol) {
		.name = name, .address = function->start, .size = function->end - function->start,
		.section = writer->home[function->code->section], .type = STT_FUNC,
		.binding = function->is_shared ? SHARED_BINDING : STB_GLOBAL,
		.is_thumb = symbol && symbol->is_thumb,
	});
}

/* Return: the table's memory, which the caller frees. The names must be the next section. */
static void *add_symbols(struct writer *writer)
{
	const struct image *image = writer->image;
	size_t entry_size = gelf_fsize(writer->elf, ELF_T_SYM, 1, EV_CURRENT);
	/* At worst, each symbol has a source file of its own. */
	size_t room = 1 + 2 * image->symbol_count + image->function_count;
	void *entries = checked(calloc(room, entry_size));
	GElf_Shdr header = { .sh_type = SHT_SYMTAB, .sh_size = room * entry_size };
	Elf_Scn *section = add_section(writer, ".symtab", header, entries, ELF_T_SYM);

	writer->symbols = elf_getdata(section, NULL);
	if (!writer->symbols || !gelf_getshdr(section, &header))
		return entries;
	writer->symbol_count = 1;
	add_linkers_symbols(writer, true);
	header.sh_info = writer->symbol_count;
	add_linkers_symbols(writer, false);
	for (size_t i = 0; i < image->function_count; i++)
		add_function(writer, &image->functions[i]);

	writer->symbols->d_size = writer->symbol_count * entry_size;
	header.sh_link = elf_ndxscn(section) + 1;
	writer->failed |= !gelf_update_shdr(section, &header);
	return entries;
}

static GElf_Off offset_of(struct writer *writer, Elf_Scn *section)
{
	GElf_Shdr header = {};

	writer->failed |= !gelf_getshdr(section, &header);
	return header.sh_offset;
}

/*
 * A perf that has its own disassembler reads the code of an executable segment as AArch64.
 * Without one it asks objdump, which also knows Arm and Thumb, and shows every overlay.
 */
static void fill_segments(struct writer *writer)
{
	const struct image *image = writer->image;
	bool is_plain = !image->is_32_bit && writer->copy == MAIN_COPY;
	GElf_Phdr segment = {
		.p_type = PT_LOAD, .p_flags = PF_R, .p_align = 1,
		.p_memsz = gelf_getclass(writer->elf) == ELFCLASS32 ? UINT32_MAX : UINT64_MAX,
	};

	writer->failed |= !gelf_update_phdr(writer->elf, 0, &segment);
	for (size_t i = 0; i < image->code_count; i++) {
		const struct code *code = &image->code[i];

		segment.p_flags = PF_R | (is_plain ? PF_X : 0);
		segment.p_offset = offset_of(writer, elf_getscn(writer->elf, code->section));
		segment.p_vaddr = code->start;
		segment.p_paddr = code->load_address;
		segment.p_memsz = code->end - code->start;
		segment.p_filesz = code->bytes ? segment.p_memsz : 0;
		writer->failed |= !gelf_update_phdr(writer->elf, i + 1, &segment);
	}
}

/* Return: the offset of the build ID, which is still zero, or an error. */
static off_t write_elf(struct writer *writer)
{
	struct note note = {
		{ sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID }, ELF_NOTE_GNU, {}
	};
	GElf_Ehdr header = writer->image->file.header;
	__autofree void *symbols = NULL, *names = NULL;
	Elf_Scn *note_section, *names_section;
	size_t names_size;

	if (!gelf_newehdr(writer->elf, header.e_ident[EI_CLASS]) ||
	    !gelf_update_ehdr(writer->elf, &header) ||
	    !gelf_newphdr(writer->elf, 1 + writer->image->code_count))
		return -1;

	writer->names = checked(open_memstream((char **)&names, &names_size));
	add_name(writer, "");
	add_sections(writer);
	note_section = add_section(writer, ".note.gnu.build-id",
				   (GElf_Shdr) { .sh_type = SHT_NOTE, .sh_size = sizeof(note) },
				   &note, ELF_T_NHDR);
	symbols = add_symbols(writer);
	names_section = add_section(writer, COPY_NAMES_SECTION,
				    (GElf_Shdr) { .sh_type = SHT_STRTAB }, NULL, ELF_T_BYTE);
	fclose(writer->names);
	if (writer->failed || !gelf_getehdr(writer->elf, &header))
		return -1;
	elf_getdata(names_section, NULL)->d_buf = checked(names);
	elf_getdata(names_section, NULL)->d_size = names_size;

	header.e_shstrndx = elf_ndxscn(names_section);
	if (!gelf_update_ehdr(writer->elf, &header) || elf_update(writer->elf, ELF_C_NULL) < 0)
		return -1;
	fill_segments(writer);
	if (writer->failed || elf_update(writer->elf, ELF_C_WRITE) < 0)
		return -1;
	return offset_of(writer, note_section) + offsetof(struct note, id);
}

/* The ID is a digest of the whole copy. */
static int fill_build_id(__u8 build_id[BUILD_ID_SIZE], int fd, off_t offset)
{
	__u32 words[BUILD_ID_SIZE / sizeof(__u32)] = {};
	Bytef block[1 << 16];
	ssize_t size;

	for (off_t done = 0; (size = pread(fd, block, sizeof(block), done)) > 0; done += size) {
		words[0] = crc32(words[0], block, size);
		words[1] = adler32(words[1], block, size);
		words[2] += size;
		words[3] = crc32(words[3], block, size / 2);
	}
	memcpy(build_id, words, sizeof(words));
	if (size || pwrite(fd, words, sizeof(words), offset) != sizeof(words))
		return fail("%m");
	return 0;
}

int copy_write(__u8 build_id[BUILD_ID_SIZE], int fd, const struct image *image, int copy)
{
	struct writer writer = { image, copy, elf_begin(fd, ELF_C_WRITE, NULL), .failed = false };
	size_t sections = 0;
	off_t offset;
	int ret;

	elf_getshdrnum(image_symbol_file(image)->elf, &sections);
	writer.code = checked(calloc(sections, sizeof(*writer.code)));
	writer.home = checked(calloc(sections, sizeof(*writer.home)));
	if (copy == MAIN_COPY && !image->is_copy)
		writer.repair = line_repair(image_dwarf_file(image), image->dwarf);
	errno = 0;
	offset = write_elf(&writer);
	if (offset < 0)
		ret = errno ? fail("%m") : fail("%s", elf_errmsg(-1));
	else
		ret = fill_build_id(build_id, fd, offset);
	elf_end(writer.elf);
	free(writer.repair.lines.d_buf);
	free(writer.repair.info.d_buf);
	free(writer.home);
	free(writer.code);
	return ret;
}
