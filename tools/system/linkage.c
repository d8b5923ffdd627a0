// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/linkage.h"
#include "util/alloc.h"
#include "util/text.h"

/* What a file's dynamic section says. */
struct library {
	char *soname, **needed;
	size_t needed_count;
};

static void read_entries(struct library *library, Elf *elf, Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		const char *name;

		if (entry.d_tag != DT_NEEDED && (entry.d_tag != DT_SONAME || library->soname))
			continue;
		name = elf_strptr(elf, strings, entry.d_un.d_val) ?: "";
		if (entry.d_tag == DT_SONAME) {
			library->soname = text_of("%s", name);
			continue;
		}
		library->needed = grow_array(library->needed, library->needed_count, sizeof(name));
		library->needed[library->needed_count++] = text_of("%s", basename(name));
	}
}

static struct library read_library(const struct proc_mapping *mapped, __u32 tid)
{
	int fd = proc_open_mapped(mapped, tid);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct library library = {};
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
			read_entries(&library, elf, section, header.sh_link);
	library.soname = library.soname ?: text_of("%s", basename(mapped->mapping.path));
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return library;
}

static void mark_linked(bool *is_linked, const struct library *libraries, size_t count, size_t user)
{
	is_linked[user] = true;
	for (size_t n = 0; n < libraries[user].needed_count; n++)
		for (size_t i = 0; i < count; i++)
			if (!is_linked[i] &&
			    !strcmp(libraries[i].soname, libraries[user].needed[n]))
				mark_linked(is_linked, libraries, count, i);
}

void linkage_find(bool *is_linked, const struct proc_mapping *mappings, size_t count,
		  __u64 code_start, __u32 tid)
{
	__autofree struct library *libraries = checked(calloc(count + 1, sizeof(*libraries)));

	elf_version(EV_CURRENT);
	for (size_t i = 0; i < count; i++) {
		libraries[i] = read_library(&mappings[i], tid);
		is_linked[i] = false;
	}
	for (size_t i = 0; i < count; i++)
		if (code_start - mappings[i].mapping.address < mappings[i].mapping.size)
			mark_linked(is_linked, libraries, count, i);

	for (struct library *library = libraries; library < libraries + count; library++) {
		while (library->needed_count)
			free(library->needed[--library->needed_count]);
		free(library->needed);
		free(library->soname);
	}
}
