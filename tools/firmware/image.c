// SPDX-License-Identifier: GPL-2.0
/* Reading a firmware's ELF file, and refusing one that could not name a sample. */

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "firmware/image.h"

static bool in_file(const struct firmware *firmware, __u64 offset, __u64 size)
{
	return offset <= firmware->size && size <= firmware->size - offset;
}

static void read_file(struct firmware *firmware)
{
	int fd = open(firmware->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(1, "cannot open the ELF file %s", firmware->path);
	if (!S_ISREG(status.st_mode))
		errx(1, "%s is not an ELF file, nor any regular file", firmware->path);

	elf_version(EV_CURRENT);
	firmware->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!firmware->elf)
		errx(1, "%s is cut short or damaged: %s", firmware->path, elf_errmsg(-1));
	if (elf_kind(firmware->elf) != ELF_K_ELF)
		errx(1, "%s is not an ELF file; give the linker's output, not a .bin or boot image",
		     firmware->path);
	firmware->image = elf_rawfile(firmware->elf, &firmware->size);
	if (!firmware->image)
		errx(1, "cannot read %s: %s", firmware->path, elf_errmsg(-1));
	elf_cntl(firmware->elf, ELF_C_FDDONE);
	close(fd);
}

static void check_header(const struct firmware *firmware)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(firmware->elf, &header) ||
	    !in_file(firmware, header.e_shoff, (__u64)header.e_shnum * header.e_shentsize))
		errx(1, "%s is cut short or damaged", firmware->path);
	if (header.e_machine != EM_AARCH64)
		errx(1, "%s is built for the wrong architecture (ELF machine %u), not for AArch64",
		     firmware->path, header.e_machine);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		errx(1, "%s is not a linked program; give the linker's output", firmware->path);
}

static void find_code(struct firmware *firmware)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(firmware->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || !segment.p_filesz)
			continue;
		if (!in_file(firmware, segment.p_offset, segment.p_filesz))
			errx(1, "%s is cut short or damaged", firmware->path);
		firmware->code = checked(reallocarray(firmware->code, firmware->code_segments + 1,
						      sizeof(segment)));
		firmware->code[firmware->code_segments++] = segment;
	}
	if (!firmware->code_segments)
		errx(1, "%s holds no code; give the linker's output, not a file of debug data",
		     firmware->path);
}

static int by_start(const void *a, const void *b)
{
	const struct function *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

/* Plain labels count too, as they do for perf: assembly often has nothing else. */
static bool read_function(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol,
			  struct function *function)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	if ((type != STT_FUNC && type != STT_NOTYPE) ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return false;

	function->name = elf_strptr(elf, table->sh_link, symbol->st_name);
	function->start = symbol->st_value;
	function->end = symbol->st_size ? symbol->st_value + symbol->st_size :
					  section.sh_addr + section.sh_size;
	/* $x and $d only mark code and data. */
	return function->name && function->name[0] && function->name[0] != '$';
}

static void read_functions(struct firmware *firmware, Elf_Scn *section, const GElf_Shdr *table)
{
	Elf_Data *symbols = elf_getdata(section, NULL);
	struct function function;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (!read_function(firmware->elf, table, &symbol, &function))
			continue;
		firmware->functions = checked(reallocarray(firmware->functions,
							   firmware->function_count + 1,
							   sizeof(function)));
		firmware->functions[firmware->function_count++] = function;
	}
}

static void read_build_id(struct firmware *firmware, Elf_Scn *section)
{
	Elf_Data *notes = elf_getdata(section, NULL);
	size_t offset = 0, name, value;
	GElf_Nhdr note;

	while (notes && (offset = gelf_getnote(notes, offset, &note, &name, &value))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp((char *)notes->d_buf + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			continue;
		firmware->build_id_size = note.n_descsz < MAX_BUILD_ID ? note.n_descsz :
									 MAX_BUILD_ID;
		memcpy(firmware->build_id, (char *)notes->d_buf + value, firmware->build_id_size);
	}
}

static void read_sections(struct firmware *firmware)
{
	bool has_lines = false;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(firmware->elf, &names);
	while ((section = elf_nextscn(firmware->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(firmware->elf, names, header.sh_name);

		if (!name)
			errx(1, "%s is cut short or damaged", firmware->path);
		if (header.sh_type == SHT_SYMTAB)
			read_functions(firmware, section, &header);
		/* perf looks in no other section. */
		if (!strcmp(name, ".note.gnu.build-id"))
			read_build_id(firmware, section);
		has_lines |= !!strstr(name, "debug_line");
	}

	if (!firmware->function_count)
		errx(1, "%s is stripped, so it names no function; give the file from before strip",
		     firmware->path);
	if (!has_lines)
		warnx("%s was built without -g, so perf will show functions but no source lines",
		      firmware->path);
	qsort(firmware->functions, firmware->function_count, sizeof(*firmware->functions),
	      by_start);
}

void firmware_open(struct firmware *firmware, const char *path)
{
	*firmware = (struct firmware) { .path = path };
	read_file(firmware);
	check_header(firmware);
	find_code(firmware);
	read_sections(firmware);
}

const struct function *firmware_function_at(const struct firmware *firmware, __u64 address)
{
	size_t low = 0, high = firmware->function_count;

	/* Finds the last one that starts at or before the address. */
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (firmware->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < firmware->functions[low - 1].end ? &firmware->functions[low - 1] :
								   NULL;
}
