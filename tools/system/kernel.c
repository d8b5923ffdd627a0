// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "system/kernel.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

#define MODULES "/sys/module/"

/* For a user to whom /proc/iomem shows only zeros. It is more than any kernel has. */
#define MOST_TEXT (64 << 20)

/* sscanf() would take seconds for a whole kernel on a small core. */
bool kernel_next_symbol(FILE *kallsyms, struct kernel_symbol *symbol)
{
	char *rest;

	if (!fgets(symbol->line, sizeof(symbol->line), kallsyms))
		return false;
	symbol->address = strtoull(symbol->line, &rest, 16);
	if (strnlen(rest, strlen(" T ")) < strlen(" T "))
		return false;
	symbol->is_code = strchr("tTwW", rest[1]);
	rest += strlen(" T ");
	*strchrnul(rest, '\n') = '\0';
	symbol->name = strsep(&rest, "\t");
	symbol->module = rest;
	return true;
}

/* Finding _etext would take most of kallsyms, which is slow to read. */
static __u64 size_of_text(void)
{
	FILE *iomem = fopen("/proc/iomem", "re");
	__u64 first = 0, last = 0;
	char line[256];

	while (iomem && fgets(line, sizeof(line), iomem))
		if (strstr(line, ": Kernel code") && sscanf(line, "%llx-%llx", &first, &last) == 2)
			break;
	if (iomem)
		fclose(iomem);
	return last > first ? last - first + 1 : MOST_TEXT;
}

void kernel_find_text(struct mapping *text)
{
	FILE *kallsyms = fopen(RUNNING_SYMBOLS, "re");
	struct kernel_symbol symbol;
	bool found = false;

	while (kallsyms && !found && kernel_next_symbol(kallsyms, &symbol))
		found = !strcmp(symbol.name, "_stext");
	if (kallsyms)
		fclose(kallsyms);
	*text = (struct mapping) {
		.pid = KERNEL_PID, .address = found ? symbol.address : 0, .size = size_of_text(),
		.path = text_of(KERNEL_PATH "_stext"), .build_id = kernel_build_id(),
	};
	text->offset = text->address;
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(((const struct mapping *)a)->address, ((const struct mapping *)b)->address);
}

size_t kernel_find_modules(struct mapping **modules)
{
	FILE *list = fopen("/proc/modules", "re");
	struct mapping module = { .pid = KERNEL_PID }, *all = NULL;
	size_t count = 0;
	char name[256];

	while (list && fscanf(list, "%255s %llu %*s %*s %*s %llx%*[^\n]", name, &module.size,
			      &module.address) == 3) {
		module.path = text_of("[%s]", name);
		all = grow_array(all, count, sizeof(*all));
		all[count++] = module;
	}
	if (list)
		fclose(list);
	if (count)
		qsort(all, count, sizeof(*all), by_address);
	/* The size includes the module's data, which since Linux 6.4 lies elsewhere. */
	for (size_t i = 1; i < count; i++)
		all[i - 1].size = MIN(all[i - 1].size, all[i].address - all[i - 1].address);
	*modules = all;
	return count;
}

static struct build_id find_in_notes(const char *notes, size_t size)
{
	struct build_id id = {};
	Elf64_Nhdr note;

	for (size_t at = 0, next; at + sizeof(note) <= size; at = next) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		next = at + sizeof(note) + roundup(note.n_namesz, 4) + roundup(note.n_descsz, 4);
		if (next <= size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) && !strcmp(name, ELF_NOTE_GNU)) {
			id.size = MIN(note.n_descsz, sizeof(id.bytes));
			memcpy(id.bytes, name + note.n_namesz, id.size);
		}
	}
	return id;
}

static struct build_id read_build_id(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char notes[4096];
	ssize_t size = read(fd, notes, sizeof(notes));

	close(fd);
	return find_in_notes(notes, MAX(size, 0));
}

struct build_id kernel_build_id(void)
{
	return read_build_id("/sys/kernel/notes");
}

char *kernel_module_built_as(const struct build_id *id)
{
	glob_t notes = find_paths(MODULES "*/notes/.note.gnu.build-id");
	char *found = NULL;

	for (size_t i = 0; !found && i < notes.gl_pathc; i++) {
		struct build_id loaded = read_build_id(notes.gl_pathv[i]);
		const char *name = notes.gl_pathv[i] + strlen(MODULES);

		if (!memcmp(loaded.bytes, id->bytes, sizeof(id->bytes)))
			found = text_of("[%.*s]", (int)strcspn(name, "/"), name);
	}
	globfree(&notes);
	return found;
}
