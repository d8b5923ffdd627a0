// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/folded.h"
#include "util/alloc.h"
#include "util/names.h"

/* C++'s templates can fold by the hundred. */
#define MAX_NAMES 8

struct names {
	const char **at;
	size_t count;
};

static void append(struct names *names, const char *name)
{
	names->at = grow_array(names->at, names->count, sizeof(name));
	names->at[names->count++] = name;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char **)a, *(const char **)b);
}

static int add_definition(Dwarf_Die *function, void *names)
{
	append(names, symbol_name_in_dwarf(function) ?: "");
	return DWARF_CB_OK;
}

static void read_definitions(struct names *defined, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die top;

	append(defined, "");
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL))
		dwarf_getfuncs(&top, add_definition, defined, 0);
	qsort(defined->at, defined->count, sizeof(*defined->at), by_text);
}

/* Frees the names. Return: them joined, or NULL if there are no two different ones. */
static char *join(struct names *names)
{
	size_t size, different = 0;
	char *text;
	FILE *to = checked(open_memstream(&text, &size));

	if (names->count)
		qsort(names->at, names->count, sizeof(*names->at), by_text);
	for (size_t i = 0; i < names->count && different <= MAX_NAMES; i++)
		if (!i || strcmp(names->at[i - 1], names->at[i]))
			fprintf(to, "%s%s", i ? "|" : "",
				different++ < MAX_NAMES ? names->at[i] : "...");
	fclose(to);
	for (size_t i = 0; i < names->count; i++)
		free((char *)names->at[i]);
	free(names->at);
	if (different > 1)
		return checked(text);
	free(text);
	return NULL;
}

static bool is_twin(const struct symbol *symbol, const struct function *function)
{
	return symbol->type == STT_FUNC && symbol->size == function->symbol->size;
}

static void rename_one(struct function *function, struct names *defined, Dwarf *dwarf)
{
	const struct code *code = function->code;
	size_t first = code_symbols_up_to(code, function->start), end = first, twins = 0;
	struct names folded = {};
	char *joined;

	for (; first && code->symbols[first - 1]->address == function->start; first--)
		twins += is_twin(code->symbols[first - 1], function);
	if (twins < 2)
		return;
	if (!defined->count)
		read_definitions(defined, dwarf);
	for (size_t i = first; i < end; i++)
		if (is_twin(code->symbols[i], function) &&
		    bsearch(&code->symbols[i]->name, defined->at, defined->count,
			    sizeof(*defined->at), by_text))
			append(&folded, name_shown(code->symbols[i]->name));
	joined = join(&folded);
	if (joined) {
		free(function->name);
		function->name = joined;
	}
}

void folded_rename(struct function *functions, size_t count, Dwarf *dwarf)
{
	struct names defined = {};

	for (size_t i = 0; i < count; i++)
		if (functions[i].symbol)
			rename_one(&functions[i], &defined, dwarf);
	free(defined.at);
}
