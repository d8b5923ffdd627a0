// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/kernel.h"
#include "system/program-file.h"
#include "util/alloc.h"
#include "util/text.h"

#define HEX_SIZE (2 * MAX_BUILD_ID_SIZE + 1)

struct build_id program_file_build_id(int fd)
{
	struct build_id id = {};
	const void *bytes;
	ssize_t size;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	if (size > 0) {
		id.size = MIN(size, MAX_BUILD_ID_SIZE);
		memcpy(id.bytes, bytes, id.size);
	}
	elf_end(elf);
	return id;
}

/* An older perf pads a short ID with zeros, and does not give its size. */
bool build_ids_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

int program_file_open_vdso(void)
{
	const Elf64_Ehdr *header = (void *)getauxval(AT_SYSINFO_EHDR);
	int fd;

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return -1;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	/* It ends with the table of its sections. */
	if (fd < 0 ||
	    write(fd, header, header->e_shoff + header->e_shnum * header->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}

/* Return: @fd if it is a plain file with that build ID, if one is given. Otherwise it is closed. */
static int if_built_as(int fd, const struct build_id *wanted)
{
	struct build_id found;
	struct stat status;

	if (fd < 0)
		return -1;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		found = program_file_build_id(fd);
		if (!wanted->size || build_ids_equal(&found, wanted))
			return fd;
	}
	close(fd);
	return -1;
}

/* A recording can name any path, and merely opening a device can have an effect. */
static int open_plain(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int program_file_open(const struct mapping *mapping)
{
	__autofree char *cached = NULL;
	const struct build_id *id = &mapping->build_id;
	bool is_vdso = !strcmp(mapping->path, VDSO_PATH);
	int fd = -1;

	cached = program_file_in_cache(id, is_vdso ? "vdso" : "elf");
	if (*mapping->path == '/')
		fd = if_built_as(open_plain(mapping->path), id);
	else if (is_vdso && id->size)
		fd = if_built_as(program_file_open_vdso(), id);
	return fd >= 0 || !id->size ? fd : if_built_as(open_plain(cached), id);
}

static void write_in_hex(char hex[HEX_SIZE], const struct build_id *id)
{
	memset(hex, 0, HEX_SIZE);
	for (size_t i = 0; i < id->size; i++)
		sprintf(hex + 2 * i, "%02x", id->bytes[i]);
}

static char *cache_folder(void)
{
	const char *chosen = getenv("PERF_BUILDID_DIR");

	return chosen ? text_of("%s", chosen) : text_of("%s/.debug", getenv("HOME") ?: ".");
}

char *program_file_in_cache(const struct build_id *id, const char *file)
{
	__autofree char *cache = cache_folder();
	char hex[HEX_SIZE];

	write_in_hex(hex, id);
	return text_of("%s/.build-id/%.2s/%s/%s", cache, hex, hex + 2, file);
}

/* Only we may read them, because the addresses are the kernel's secret. */
static void make_folders_for(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdir(strndupa(path, slash - path), 0700);
}

static int copy_symbols(const char *path)
{
	__autofree char *draft = text_of("%s.XXXXXX", path);
	int from = open(RUNNING_SYMBOLS, O_RDONLY | O_CLOEXEC), to = mkostemp(draft, O_CLOEXEC);
	char buffer[BUFSIZ];
	ssize_t size;
	int ret = 0;

	do {
		size = read(from, buffer, sizeof(buffer));
	} while (size > 0 && write(to, buffer, size) == size);
	if (size || rename(draft, path)) {
		ret = fail("cannot keep the kernel's symbols in %s: %m", path);
		unlink(draft);
	}
	close(from);
	close(to);
	return ret;
}

int program_file_cache_kernel(const struct build_id *id)
{
	__autofree char *cache = cache_folder(), *link = program_file_in_cache(id, "");
	__autofree char *path = NULL, *target = NULL;
	char hex[HEX_SIZE];

	write_in_hex(hex, id);
	path = text_of("%s/" KERNEL_PATH "/%s/kallsyms", cache, hex);
	target = text_of("../../" KERNEL_PATH "/%s", hex);
	if (!access(path, F_OK))
		return 0;

	link[strlen(link) - strlen("/")] = '\0';
	make_folders_for(path);
	make_folders_for(link);
	if (symlink(target, link) && errno != EEXIST)
		return fail("cannot keep the kernel's symbols in %s: %m", cache);
	return copy_symbols(path);
}
