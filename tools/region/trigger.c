// SPDX-License-Identifier: GPL-2.0
/* From KIND:FILE:SYMBOL to the file offset or the address that the driver takes. */

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "region/measure.h"

#define DEFAULT_SIZE	4
#define VERSION_HIDDEN	0x8000

#if defined(__aarch64__)
#define THIS_MACHINE EM_AARCH64
#else
#define THIS_MACHINE EM_X86_64
#endif

static const struct {
	const char *name;
	bool is_data;
} kinds[] = {
	{ "exec", false }, { "return", false },
	{ "read", true }, { "write", true }, { "access", true },
};

/* SYMBOL, SYMBOL+OFFSET or ADDRESS. */
struct place {
	const char *symbol;
	__u64 offset;
};

static __u64 parse_address(const char *text)
{
	__u64 value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || !isdigit((unsigned char)*text) || *end)
		errx(EXIT_USAGE, "'%s' is not an address or an offset; hexadecimal needs 0x", text);
	return value;
}

static struct place parse_place(char *text)
{
	struct place place = {};

	if (!isdigit((unsigned char)*text))
		place.symbol = strsep(&text, "+");
	if (text)
		place.offset = parse_address(text);
	return place;
}

static Elf *open_program(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	GElf_Ehdr header;
	Elf *elf;

	if (fd < 0)
		err(1, "cannot open %s", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!elf || !gelf_getehdr(elf, &header))
		errx(1, "%s is not an ELF program or library", path);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		errx(1, "%s is not linked; give the program or library", path);
	if (header.e_machine != THIS_MACHINE)
		errx(1, "%s is built for another architecture (ELF machine %u)", path,
		     header.e_machine);
	return elf;
}

static Elf_Scn *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

/* Return: how many different addresses the table has for @name, up to 2. */
static int search_table(Elf *elf, GElf_Word type, const char *name, GElf_Sym *found)
{
	GElf_Shdr table, unused;
	Elf_Data *symbols = elf_getdata(find_section(elf, type, &table), NULL);
	Elf_Data *versions = elf_getdata(find_section(elf, SHT_GNU_versym, &unused), NULL);
	GElf_Versym version;
	GElf_Sym symbol;
	int matches = 0;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *text = elf_strptr(elf, table.sh_link, symbol.st_name);

		if (!text || strcmp(text, name) || symbol.st_shndx == SHN_UNDEF)
			continue;
		/* A library keeps old versions of a function for old programs. */
		if (type == SHT_DYNSYM && gelf_getversym(versions, i, &version) &&
		    version & VERSION_HIDDEN)
			continue;
		if (matches && symbol.st_value != found->st_value)
			return 2;
		*found = symbol;
		matches = 1;
	}
	return matches;
}

static GElf_Sym find_symbol(Elf *elf, const char *path, const char *name)
{
	GElf_Sym symbol = {};
	GElf_Shdr unused;
	int matches = search_table(elf, SHT_SYMTAB, name, &symbol) ?:
		      search_table(elf, SHT_DYNSYM, name, &symbol);

	if (!matches && !find_section(elf, SHT_SYMTAB, &unused))
		errx(1, "%s is stripped and exports no '%s'; give its address from before strip",
		     path, name);
	if (!matches)
		errx(1, "%s defines no symbol '%s'; nm lists those it has", path, name);
	if (matches > 1)
		errx(1, "%s has several symbols named '%s'; give the address of one",
		     path, name);
	if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
		errx(1, "'%s' only chooses an implementation at load time; name that one", name);
	if (GELF_ST_TYPE(symbol.st_info) == STT_TLS)
		errx(1, "'%s' is thread-local, so it has no single address", name);
	return symbol;
}

static void place_code(struct trigger *trigger, Elf *elf, __u64 address, const char *text)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    address - segment.p_vaddr < segment.p_filesz) {
			trigger->address = text_of("%llu",
						   address - segment.p_vaddr + segment.p_offset);
			return;
		}
	}
	errx(1, "%s is not in the code of %s", text, trigger->file);
}

static void place_data(struct trigger *trigger, Elf *elf, __u64 address, const char *text)
{
	__u64 base = ~0ULL;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_vaddr < base)
			base = segment.p_vaddr & -(__u64)getpagesize();
		if (address - segment.p_vaddr < segment.p_memsz) {
			trigger->from_base = address - base;
			return;
		}
	}
	errx(1, "%s is not in the memory of %s", text, trigger->file);
}

static void place_in_file(struct trigger *trigger, struct place place, const char *text)
{
	Elf *elf = open_program(trigger->file);
	GElf_Sym symbol = {};

	if (place.symbol)
		symbol = find_symbol(elf, trigger->file, place.symbol);

	if (!trigger->is_data) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			errx(1, "'%s' is data, not code; use write or access", place.symbol);
		/* Elsewhere, the probe would replace something other than the return address. */
		if (place.symbol && !strcmp(trigger->kind, "return") &&
		    (place.offset || GELF_ST_TYPE(symbol.st_info) != STT_FUNC))
			errx(1, "return takes a function, with no offset, and %s is none", text);
		place_code(trigger, elf, symbol.st_value + place.offset, text);
	} else {
		if (!trigger->size && place.symbol && (place.offset || symbol.st_size > 8))
			errx(1, "say how many bytes of %s to watch, as in %s/4", text, text);
		trigger->size = trigger->size ?: symbol.st_size;
		place_data(trigger, elf, symbol.st_value + place.offset, text);
	}
	elf_end(elf);
}

static void parse_kind(struct trigger *trigger, const char *option, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(name, kinds[i].name)) {
			trigger->kind = kinds[i].name;
			trigger->is_data = kinds[i].is_data;
			return;
		}
	}
	errx(EXIT_USAGE, "%s starts with exec:, return:, read:, write: or access:, not '%s'",
	     option, name);
}

void trigger_parse(struct trigger *trigger, const char *option, const char *text)
{
	char *rest = text_of("%s", text), *colon, *where;
	struct place place;

	parse_kind(trigger, option, strsep(&rest, ":"));
	colon = rest ? strrchr(rest, ':') : NULL;
	if (colon) {
		trigger->file = rest;
		*colon = '\0';
		rest = colon + 1;
	}
	where = strsep(&rest, "/");
	if (!where || !*where || (rest && !trigger->is_data) || (!colon && *where == '.'))
		errx(EXIT_USAGE,
		     "%s takes KIND:FILE:SYMBOL, or KIND:SYMBOL for the kernel, not '%s'", option,
		     text);
	if (rest)
		trigger->size = parse_number("the size after /", rest);
	if (trigger->data && !trigger->is_data)
		errx(EXIT_USAGE, "%s-data needs a read, write or access trigger", option);

	place = parse_place(text_of("%s", where));
	if (trigger->file)
		place_in_file(trigger, place, where);
	else if (trigger->is_data && place.symbol)
		errx(EXIT_USAGE, "name the file that defines '%s', as in %s:./app:%s", place.symbol,
		     trigger->kind, where);
	else
		trigger->address = where;
	trigger->size = trigger->size ?: DEFAULT_SIZE;
}

bool trigger_relocate(struct trigger *trigger, pid_t pid)
{
	unsigned long long start, end;
	struct stat wanted, mapped;
	char path[96];
	FILE *maps;

	if (trigger->address)
		return true;
	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	if (!maps || stat(trigger->file, &wanted))
		err(1, "cannot look for %s in process %d", trigger->file, pid);

	while (!trigger->address && fscanf(maps, "%llx-%llx%*[^\n]", &start, &end) == 2) {
		snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", pid, start, end);
		if (!stat(path, &mapped) && mapped.st_dev == wanted.st_dev &&
		    mapped.st_ino == wanted.st_ino)
			trigger->address = text_of("%llu", start + trigger->from_base);
	}
	fclose(maps);
	return trigger->address;
}
