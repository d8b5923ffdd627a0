// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "firmware/elf-file.h"
#include "util/alloc.h"
#include "util/text.h"

/* A kept copy adds a few, and ELF needs further tables from SHN_LORESERVE on. */
#define MAX_SECTIONS 65000

static bool in_file(const struct elf_file *file, GElf_Off offset, GElf_Xword size)
{
	return offset <= file->size && size <= file->size - offset;
}

static int read_file(struct elf_file *file, int fd, bool is_firmware)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return fail("cannot open the ELF file %s: %m", file->path);
	if (!S_ISREG(status.st_mode))
		return fail("%s is not an ELF file, nor any regular file", file->path);

	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!file->elf)
		return fail("%s is cut short or damaged: %s", file->path, elf_errmsg(-1));
	if (elf_kind(file->elf) != ELF_K_ELF)
		return fail("%s is not an ELF file; give the linker's output, not a %s", file->path,
			    is_firmware ? "boot image" : "script");
	file->bytes = elf_rawfile(file->elf, &file->size);
	if (!file->bytes)
		return fail("cannot read %s: %s", file->path, elf_errmsg(-1));
	elf_cntl(file->elf, ELF_C_FDDONE);
	return 0;
}

static int check_header(struct elf_file *file, bool is_firmware)
{
	GElf_Ehdr *header = &file->header;
	size_t sections;

	if (!gelf_getehdr(file->elf, header) || elf_getshdrnum(file->elf, &sections) ||
	    !in_file(file, header->e_shoff, (GElf_Xword)header->e_shnum * header->e_shentsize))
		return fail("%s is cut short or damaged", file->path);
	if (is_firmware && header->e_machine != EM_AARCH64 && header->e_machine != EM_ARM)
		return fail("%s is for the wrong architecture (ELF machine %u), not for Arm",
			    file->path, header->e_machine);
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return fail("%s is not a linked program; give the linker's output", file->path);
	if (sections > MAX_SECTIONS)
		return fail("%s has over %d sections; gather *(.text.*) in the linker script",
			    file->path, MAX_SECTIONS);
	return 0;
}

static int check_sections(const struct elf_file *file)
{
	for (struct elf_section section = {}; elf_file_next(file, &section);) {
		const GElf_Shdr *header = &section.header;

		if (!section.name || (header->sh_type != SHT_NOBITS &&
				      !in_file(file, header->sh_offset, header->sh_size)))
			return fail("%s is cut short or damaged", file->path);
	}
	return 0;
}

static int open_file(struct elf_file *file, const char *path, bool is_firmware)
{
	int fd, ret;

	*file = (struct elf_file) { .path = text_of("%s", path) };
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ret = read_file(file, fd, is_firmware);
	if (fd >= 0)
		close(fd);
	return ret ?: check_header(file, is_firmware) ?: check_sections(file);
}

int elf_file_open(struct elf_file *file, const char *path)
{
	return open_file(file, path, true);
}

int elf_file_open_linux(struct elf_file *file, const char *path)
{
	return open_file(file, path, false);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->path);
	*file = (struct elf_file) {};
}

bool elf_file_next(const struct elf_file *file, struct elf_section *section)
{
	size_t names = 0;

	section->handle = elf_nextscn(file->elf, section->handle);
	if (!gelf_getshdr(section->handle, &section->header))
		return false;
	elf_getshdrstrndx(file->elf, &names);
	section->name = elf_strptr(file->elf, names, section->header.sh_name);
	return true;
}

struct elf_section elf_file_section(const struct elf_file *file, const char *name)
{
	for (struct elf_section section = {}; elf_file_next(file, &section);)
		if (!strcmp(section.name, name))
			return section;
	return (struct elf_section) {};
}

bool elf_file_has_symbols(const struct elf_file *file)
{
	for (struct elf_section section = {}; elf_file_next(file, &section);)
		if (section.header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

bool elf_file_has_lines(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_line").handle ||
	       elf_file_section(file, ".zdebug_line").handle;
}

Elf_Data elf_file_dwarf(const struct elf_file *file, const char *name)
{
	__autofree char *plain = text_of(".debug_%s", name), *packed = text_of(".zdebug_%s", name);
	Elf_Scn *section = elf_file_section(file, plain).handle ?:
			   elf_file_section(file, packed).handle;
	Elf_Data *data = elf_getdata(section, NULL);

	if (!data || !data->d_buf || data->d_type != ELF_T_BYTE ||
	    file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return (Elf_Data) {};
	return *data;
}

static char *ask_libdw(const char *path)
{
	__autofree char *folders = text_of(":.debug:%s:/usr/lib/debug", dirname(strdupa(path)));
	const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo, .debuginfo_path = &folders,
	};
	Dwfl *session = checked(dwfl_begin(&callbacks));
	Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
	const char *found = NULL;
	Dwarf_Addr bias;
	char *copy;

	dwfl_report_end(session, NULL, NULL);
	dwfl_module_getdwarf(module, &bias);
	dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &found);
	copy = found ? text_of("%s", found) : NULL;
	dwfl_end(session);
	return copy;
}

static char *find_debug(const struct elf_file *file)
{
	__autofree char *path = realpath(file->path, NULL);
	const char *servers = getenv("DEBUGINFOD_URLS");
	const void *build_id;
	GElf_Word checksum;
	char *found;

	/* With neither, libdw would take any file with a likely name, even of another build. */
	if (!path || (!dwelf_elf_gnu_debuglink(file->elf, &checksum) &&
		      dwelf_elf_gnu_build_id(file->elf, &build_id) <= 0))
		return NULL;

	/* Like perf record, tell no server which firmware this is. */
	servers = servers ? strdupa(servers) : NULL;
	unsetenv("DEBUGINFOD_URLS");
	found = ask_libdw(path);
	if (servers)
		setenv("DEBUGINFOD_URLS", servers, true);
	return found;
}

int elf_file_open_debug(struct elf_file *debug, const struct elf_file *file)
{
	__autofree char *path = elf_file_has_lines(file) ? NULL : find_debug(file);

	return path ? open_file(debug, path, false) : 0;
}
