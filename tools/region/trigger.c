// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "region/symbol.h"
#include "region/trigger.h"
#include "util/alloc.h"
#include "util/text.h"

#define DEFAULT_SIZE 4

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

static bool ends_with(const char *start, const char *end, const char *word)
{
	return (size_t)(end - start) >= strlen(word) &&
	       !strncmp(end - strlen(word), word, strlen(word));
}

/* Ends @text at its last @sign, unless that is part of a name. Return: what followed, or NULL. */
static char *cut_at(char *text, char sign)
{
	char *found = strrchr(text, sign), *word = found;

	/* As in C++'s operator++ and Rust's "dyn Read + Send". */
	while (word && word > text && word[-1] == sign)
		word--;
	if (!found || found[1] == ' ' || (ends_with(text, word, "operator") &&
					  !isdigit((unsigned char)found[1])))
		return NULL;
	*found = '\0';
	return found + 1;
}

/* Return: the last colon that is not part of a name, as in ns::f[abi:cxx11], or NULL. */
static char *end_of_file_name(char *text)
{
	for (char *colon = text + strlen(text); colon-- > text;)
		if (*colon == ':' && colon[1] != ':' && !ends_with(text, colon, ":") &&
		    !ends_with(text, colon, "[abi"))
			return colon;
	return NULL;
}

static int parse_place(struct place *place, char *text)
{
	char *end;

	*place = (struct place) {};
	if (!isdigit((unsigned char)*text)) {
		place->symbol = text;
		text = cut_at(text, '+');
	}
	if (!text)
		return 0;

	errno = 0;
	place->offset = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || !isdigit((unsigned char)*text) || *end)
		return fail_usage("'%s' is not an address or an offset; hexadecimal needs 0x",
				  text);
	return 0;
}

static int check_program(Elf *elf, const char *path)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return fail("%s is not an ELF program or library", path);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return fail("%s is not linked; give the program or library", path);
	if (header.e_machine != THIS_MACHINE)
		return fail("%s is built for another architecture (ELF machine %u)", path,
			    header.e_machine);
	return 0;
}

static int place_code(struct trigger *trigger, Elf *elf, __u64 address, const char *text)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    address - segment.p_vaddr < segment.p_filesz) {
			trigger->address = text_of("%llu",
						   address - segment.p_vaddr + segment.p_offset);
			return 0;
		}
	}
	return fail("%s is not in the code of %s", text, trigger->file);
}

static int place_data(struct trigger *trigger, Elf *elf, __u64 address, const char *text)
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
			return 0;
		}
	}
	return fail("%s is not in the memory of %s", text, trigger->file);
}

static int place_in_elf(struct trigger *trigger, Elf *elf, struct place place, const char *text)
{
	struct program_symbol symbol = {};

	if (place.symbol && symbol_find(&symbol, elf, trigger->file, place.symbol))
		return -1;

	if (trigger->is_data) {
		if (!trigger->size && place.symbol && (place.offset || symbol.size > 8))
			return fail("say how many bytes of %s to watch, as in %s/4", text, text);
		trigger->size = trigger->size ?: symbol.size;
		return place_data(trigger, elf, symbol.address + place.offset, text);
	}

	if (symbol.type == STT_OBJECT)
		return fail("'%s' is data, not code; use write or access", place.symbol);
	/* Elsewhere, the probe would replace something other than the return address. */
	if (place.symbol && !strcmp(trigger->kind, "return") &&
	    (place.offset || symbol.type != STT_FUNC))
		return fail("return takes a function, with no offset, and %s is none", text);
	return place_code(trigger, elf, symbol.address + place.offset, text);
}

static int place_in_file(struct trigger *trigger, struct place place, const char *text)
{
	int fd = open(trigger->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC), ret;
	Elf *elf;

	if (fd < 0)
		return fail("cannot open %s: %m", trigger->file);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	ret = check_program(elf, trigger->file) ?: place_in_elf(trigger, elf, place, text);
	elf_end(elf);
	close(fd);
	return ret;
}

static int place(struct trigger *trigger, const char *where)
{
	struct place place;
	int ret = parse_place(&place, strdupa(where));

	if (ret)
		return ret;
	if (trigger->file)
		return place_in_file(trigger, place, where);
	if (trigger->is_data && place.symbol)
		return fail_usage("name the file that defines '%s', as in %s:./app:%s",
				  place.symbol, trigger->kind, where);
	trigger->address = where;
	return 0;
}

static int parse_kind(struct trigger *trigger, const char *option, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(name, kinds[i].name)) {
			trigger->kind = kinds[i].name;
			trigger->is_data = kinds[i].is_data;
			return 0;
		}
	}
	return fail_usage("%s starts with exec:, return:, read:, write: or access:, not '%s'",
			  option, name);
}

int trigger_parse(struct trigger *trigger, const char *option, const char *text)
{
	char *rest = text_of("%s", text), *colon, *where;
	int ret = parse_kind(trigger, option, strsep(&rest, ":"));

	if (ret)
		return ret;
	colon = rest ? end_of_file_name(rest) : NULL;
	if (colon) {
		trigger->file = rest;
		*colon = '\0';
		rest = colon + 1;
	}
	where = rest;
	rest = where ? cut_at(where, '/') : NULL;
	if (!where || !*where || (rest && !trigger->is_data) || (!colon && *where == '.'))
		return fail_usage("%s takes KIND:FILE:SYMBOL or the kernel's KIND:SYMBOL, not '%s'",
				  option, text);
	ret = rest ? parse_number("the size after /", rest) : 0;
	if (ret < 0)
		return ret;
	trigger->size = ret;
	if (trigger->data && !trigger->is_data)
		return fail_usage("%s-data needs a read, write or access trigger", option);

	ret = place(trigger, where);
	trigger->size = trigger->size ?: DEFAULT_SIZE;
	return ret;
}

int trigger_relocate(struct trigger *trigger, pid_t pid)
{
	unsigned long long start, end;
	struct stat wanted, mapped;
	char path[96];
	FILE *maps;

	if (trigger->address)
		return 1;
	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = stat(trigger->file, &wanted) ? NULL : fopen(path, "re");
	if (!maps)
		return fail("cannot look for %s in process %d: %m", trigger->file, pid);

	while (!trigger->address && fscanf(maps, "%llx-%llx%*[^\n]", &start, &end) == 2) {
		snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", pid, start, end);
		if (!stat(path, &mapped) && mapped.st_dev == wanted.st_dev &&
		    mapped.st_ino == wanted.st_ino)
			trigger->address = text_of("%llu", start + trigger->from_base);
	}
	fclose(maps);
	return !!trigger->address;
}
