// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "region/outline.h"
#include "region/place.h"
#include "region/trigger.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define DEFAULT_SIZE 4
#define NM_DIGITS 16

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

/* Whether the colon is no part of a C++ name, as in ns::f[abi:cxx11]. */
static bool can_end_file_name(const char *text, const char *colon)
{
	return colon[1] != ':' && !ends_with(text, colon, ":") && !ends_with(text, colon, "[abi");
}

/* A file's name can have colons, and so can Go's symbols. Return: the one after a file, or NULL. */
static char *end_of_existing_file(char *text)
{
	struct stat status;

	for (char *colon = text + strlen(text); colon-- > text;) {
		__autofree char *file = *colon == ':' ? checked(strndup(text, colon - text)) : NULL;

		if (file && can_end_file_name(text, colon) && !stat(file, &status) &&
		    !S_ISDIR(status.st_mode))
			return colon;
	}
	return NULL;
}

/* Return: the colon that seems meant to end a file's name, or NULL. */
static char *end_of_file_name(char *text)
{
	char *colon = end_of_existing_file(text);

	for (char *at = text + strlen(text); !colon && at-- > text;)
		if (*at == ':' && can_end_file_name(text, at))
			colon = at;
	return colon;
}

/* nm pads an address with zeros, and writes no 0x. */
static bool is_from_nm(const char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	return !text[digits] && (digits == NM_DIGITS || (digits > 1 && *text == '0'));
}

static int parse_place(struct place *place, char *text)
{
	char *end;

	*place = (struct place) {};
	if (is_from_nm(text) && strlen(text) <= NM_DIGITS) {
		place->offset = strtoull(text, NULL, 16);
		return 0;
	}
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

static void set_code_address(struct trigger *trigger, const struct program *program, __u64 address)
{
	__u64 offset = 0;

	program_code_offset(program, address, &offset);
	trigger->address = text_of("%llu", offset);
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

/* Return: the phrase for an exec at the start of a function, or NULL if it sees every call. */
static char *cover_of_entry(const struct program *program, const struct symbol *symbol)
{
	struct inlined_copies copies = inlined_find(program, symbol->address);
	__autofree char *name = name_shown(symbol->name);
	size_t count = copies.count;

	inlined_free(&copies);
	if (!count)
		return NULL;
	return text_of("calls of %s itself, and none of its %zu inlined copies", name, count);
}

static int place_at_symbol(struct trigger *trigger, const struct program *program,
			   struct place place, const char *text)
{
	struct symbol symbol = {};

	if (place.symbol && symbol_find(&symbol, program, place.symbol))
		return -1;

	if (trigger->is_data) {
		if (!trigger->size && place.symbol && (place.offset || symbol.size > 8))
			return fail("say how many bytes of %s to watch, as in %s/4", text, text);
		trigger->size = trigger->size ?: symbol.size;
		return place_data(trigger, program->file.elf, symbol.address + place.offset, text);
	}

	if (symbol.type == STT_OBJECT)
		return fail("'%s' is data, not code; use write or access", place.symbol);
	if (symbol.type == STT_FUNC)
		trigger->covers = cover_of_entry(program, &symbol);
	set_code_address(trigger, program, symbol.address + place.offset);
	return place_check(program, symbol.address + place.offset, text);
}

/* The stubs of a linker share one extent, and have no symbols. */
static bool is_within_a_function(const struct program *program, __u64 address)
{
	for (size_t i = 0; i < program->symbol_count; i++)
		if (program->symbols[i].type == STT_FUNC &&
		    address - program->symbols[i].address < program->symbols[i].size)
			return true;
	return false;
}

static int find_function(struct function_symbols *function, struct inlined_copies *copies,
			 const struct program *program, struct place place, const char *text)
{
	int ret = place.symbol ? symbol_find_function(function, program, place.symbol) : 0;

	if (ret > 0)
		return inlined_find_by_name(copies, program, place.symbol) ?: -!copies->count;
	if (ret)
		return ret;
	if (!place.symbol)
		symbol_function_at(function, program, place.offset);

	if (function->at->type == STT_OBJECT)
		return fail("'%s' is data, not code; use write or access", text);
	if (!function->at->name && is_within_a_function(program, place.offset))
		return fail("return takes a function's first address, and %s is within one", text);
	if (!function->is_one_clone)
		*copies = inlined_find(program, function->at->address);
	return 0;
}

static int place_return(struct trigger *trigger, const struct program *program, struct place place,
			const char *text)
{
	struct function_symbols function = {};
	struct inlined_copies copies = {};
	struct outline outline = {};
	int ret;

	if (place.symbol && place.offset)
		return fail("return takes a function, with no offset, and %s is none", text);
	ret = find_function(&function, &copies, program, place, text) ?:
	      outline_make(&outline, program, text, &function, &copies);
	set_code_address(trigger, program, outline.address);
	trigger->outline = outline.text;
	trigger->covers = outline.covers;
	inlined_free(&copies);
	free(function.at);
	return ret;
}

static int place_in_file(struct trigger *trigger, struct place place, const char *text)
{
	struct program program;
	int ret = program_open(&program, trigger->file);

	if (!ret && program.file.header.e_machine != THIS_MACHINE)
		ret = fail("%s is built for another architecture (ELF machine %u)", trigger->file,
			   program.file.header.e_machine);
	if (!ret && !strcmp(trigger->kind, "return"))
		ret = place_return(trigger, &program, place, text);
	else if (!ret)
		ret = place_at_symbol(trigger, &program, place, text);
	program_close(&program);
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
	trigger->address = place.symbol ? where : text_of("%#llx", place.offset);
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

/* Go's symbols have slashes too, but more than a word follows those. */
static char *cut_size(char *text)
{
	const char *slash = strrchr(text, '/');

	return slash && !strchr(slash, '.') ? cut_at(text, '/') : NULL;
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
	rest = where && trigger->is_data ? cut_size(where) : NULL;
	if (!where || !*where || (!colon && (*where == '.' || strchr(where, '/'))))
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

/* The start of a pass that is one call of the function whose @end is known. */
static void start_with_call(struct trigger *start, const struct trigger *end)
{
	*start = (struct trigger) {
		.kind = "exec", .file = end->file, .address = end->address, .size = DEFAULT_SIZE,
	};
}

static const char *after_kind(const char *text, const char *kind)
{
	return strncasecmp(text, kind, strlen(kind)) ? NULL : text + strlen(kind);
}

int triggers_parse(struct trigger *start, struct trigger *end, const char *start_text,
		   const char *end_text)
{
	const char *entered = after_kind(start_text, "exec:");
	const char *left = after_kind(end_text, "return:");
	int ret;

	/* An exec by itself takes one address, but a function can have several. */
	if (entered && left && !strcmp(entered, left) && !start->data) {
		ret = trigger_parse(end, "--end", end_text);
		start_with_call(start, end);
		return ret;
	}

	ret = trigger_parse(start, "--start", start_text) ?: trigger_parse(end, "--end", end_text);
	if (!ret && !end->covers && !(end->outline && !strcmp(start->address ?: "", end->address)))
		end->covers = start->covers;
	return ret;
}

int triggers_around_function(struct trigger *start, struct trigger *end, const char *text,
			     const char *default_file)
{
	char *name = text_of("%s", text), *colon = end_of_existing_file(name);
	int ret;

	*end = (struct trigger) { .kind = "return", .file = default_file, .size = DEFAULT_SIZE };
	if (colon) {
		*colon = '\0';
		end->file = name;
		name = colon + 1;
	}
	if (!*name)
		return fail_usage("--func takes NAME or FILE:NAME, not '%s'", text);
	ret = place(end, name);
	start_with_call(start, end);

	/* No function has a name like that, so it begins with a file that is missing. */
	colon = ret && !colon ? end_of_file_name(name) : NULL;
	if (colon)
		return fail("cannot open %.*s: %s", (int)(colon - name), name, strerror(ENOENT));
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
