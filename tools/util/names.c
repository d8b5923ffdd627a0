// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* libiberty has its own. */
#undef ARRAY_SIZE

#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

/* What GCC and LLVM append to a name, after a dot. */
static const char * const fragments[] = { "cold", "part", NULL };
static const char * const clones[] = {
	"cold", "part", "clone", "constprop", "isra", "localalias", "specialized", NULL
};

/* These keep apart the static functions that had one name before LTO. */
static const char * const renamings[] = { "llvm", "lto_priv", "__uniq", NULL };

static char *demangle(const char *symbol, int options)
{
	__autofree char *name = cplus_demangle(symbol, options | DMGL_AUTO);

	return printable(name ?: symbol);
}

/* Return: the first dot that is followed by one of the @words, or else the end. */
static const char *find_suffix(const char *symbol, const char * const *words)
{
	const char *dot = strchrnul(symbol, '.');

	for (; *dot; dot = strchrnul(dot + 1, '.')) {
		size_t length = strcspn(dot + 1, ".");

		for (size_t i = 0; words[i]; i++)
			if (strlen(words[i]) == length && !strncmp(dot + 1, words[i], length))
				return dot;
	}
	return dot;
}

char *name_shown(const char *symbol)
{
	return demangle(symbol, DMGL_NO_OPTS);
}

char *name_in_full(const char *symbol)
{
	return demangle(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE | DMGL_RET_DROP);
}

char *name_before_cloning(const char *symbol)
{
	return checked(strndup(symbol, find_suffix(symbol, clones) - symbol));
}

/* libstdc++'s demangler also takes the names of types, and would turn f into "float". */
char *name_for_perf(const char *name)
{
	__autofree char *type = cplus_demangle_v3(name, DMGL_TYPES | DMGL_PARAMS);

	return type ? text_of("_Z%zu%s", strlen(name), name) : text_of("%s", name);
}

bool name_is_fragment(const char *symbol)
{
	return *find_suffix(symbol, fragments);
}

/* Frees @name. */
static bool equal_but_for_spaces(const char *typed, char *name)
{
	const char *rest = name;
	bool equal;

	do {
		typed += strspn(typed, " ");
		rest += strspn(rest, " ");
		equal = *typed++ == *rest;
	} while (equal && *rest++);
	free(name);
	return equal;
}

static bool spells(const char *typed, const char *symbol)
{
	return !strcmp(typed, symbol) || equal_but_for_spaces(typed, name_shown(symbol)) ||
	       (strpbrk(typed, "(:") && equal_but_for_spaces(typed, name_in_full(symbol))) ||
	       (strchr(typed, '(') &&
		equal_but_for_spaces(typed, demangle(symbol, DMGL_PARAMS | DMGL_ANSI)));
}

bool name_fits(const char *typed, const char *symbol)
{
	__autofree char *original = name_before_cloning(symbol);
	char *renaming = original + (find_suffix(original, renamings) - original);

	if (spells(typed, symbol) || (strcmp(original, symbol) && spells(typed, original)))
		return true;
	if (!*renaming)
		return false;
	*renaming = '\0';
	return spells(typed, original);
}

/* Return: the length of the word at @text, with the signs of C++'s operator<< and the like. */
static size_t word_length(const char *text)
{
	static const char * const signs[] = { "<=>", "<<", ">>", "->", "<", ">", "," };
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	if (length == strlen("operator") && !strncmp(text, "operator", length))
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
			if (!strncmp(text + length, signs[i], strlen(signs[i])))
				return length + strlen(signs[i]);
	return length ?: strncmp(text, "->", 2) ? 1 : 2;
}

char *name_next(char **list)
{
	char *name = *list + strspn(*list, " \t\r\n"), *end = name;

	for (int depth = 0; *end && (depth > 0 || *end != ','); end += word_length(end))
		depth += !!strchr("<([{", *end) - !!strchr(">)]}", *end);
	*list = *end ? end + 1 : NULL;
	while (end > name && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return name;
}

void name_append(char **list, const char *names)
{
	__autofree char *earlier = *list;

	*list = earlier ? text_of("%s,%s", earlier, names) : text_of("%s", names);
}
