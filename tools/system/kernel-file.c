// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "system/kernel-file.h"
#include "system/kernel.h"
#include "system/program-file.h"
#include "util/alloc.h"
#include "util/text.h"

/* Return: whether just one symbol has that name. Static functions can share theirs. */
static bool find_symbol(Dwarf_Addr *found, Dwfl_Module *module, const char *wanted)
{
	int matches = 0;

	for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL,
							   NULL);

		if (name && !strcmp(name, wanted)) {
			*found = address;
			matches++;
		}
	}
	return matches == 1;
}

static bool has_section(Elf *elf, const char *name)
{
	Elf_Scn *at = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header))
		if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return true;
	return false;
}

/* libdwfl unpacks a compressed module, and relocates its debug information. */
struct kernel_file *kernel_file_open(const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_build_id_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct kernel_file *file = checked(calloc(1, sizeof(*file)));
	struct stat status;
	GElf_Ehdr header;
	Elf *elf;

	file->path = path;
	file->session = checked(dwfl_begin(&callbacks));
	if (!stat(path, &status) && S_ISREG(status.st_mode))
		file->module = dwfl_report_offline(file->session, path, path, -1);
	dwfl_report_end(file->session, NULL, NULL);
	elf = dwfl_module_getelf(file->module, &file->bias);
	file->is_module = gelf_getehdr(elf, &header) && header.e_type == ET_REL;
	if (!has_section(elf, file->is_module ? ".modinfo" : "__param")) {
		kernel_file_close(file);
		return NULL;
	}

	file->dwarf = dwfl_module_getdwarf(file->module, &file->bias);
	if (!file->is_module && !find_symbol(&file->text, file->module, "_stext"))
		file->dwarf = NULL;
	return file;
}

static char *find_running_build(const struct kernel_file *file)
{
	struct build_id id = {}, running = kernel_build_id();
	const unsigned char *bytes;
	GElf_Addr address;
	int size = dwfl_module_build_id(file->module, &bytes, &address);

	if (size <= 0)
		return NULL;
	memcpy(id.bytes, bytes, MIN((size_t)size, sizeof(id.bytes)));
	if (file->is_module)
		return kernel_module_built_as(&id);
	return build_ids_equal(&id, &running) ? text_of(KERNEL_PROGRAM) : NULL;
}

int kernel_file_match(struct kernel_file *file)
{
	struct mapping text;

	file->program = find_running_build(file);
	if (!file->program)
		return fail("%s is not the build of %s", file->path,
			    file->is_module ? "any loaded module" : "the running kernel");
	if (!file->dwarf)
		return fail("%s has no lines; give the file from before strip, built with %s",
			    file->path, "CONFIG_DEBUG_INFO");
	kernel_find_text(&text);
	file->running_text = text.address;
	free((char *)text.path);
	return 0;
}

/* The kernel moves as a whole, and a module section by section. */
bool kernel_file_locate(__u64 *in_dwarf, const struct kernel_file *file, const char *function,
			__u64 start, __u64 address)
{
	Dwarf_Addr anchor = file->text;

	if (file->is_module && !find_symbol(&anchor, file->module, function))
		return false;
	*in_dwarf = anchor - file->bias + address - (file->is_module ? start : file->running_text);
	return true;
}

void kernel_file_close(struct kernel_file *file)
{
	dwfl_end(file->session);
	free(file->program);
	free(file);
}
