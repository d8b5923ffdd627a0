// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "firmware/lookup.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/search.h"
#include "util/text.h"

/* The @index of each is the number of the function at its address. */
struct candidates {
	struct candidate *at;
	size_t count;
};

static void add(struct candidates *candidates, struct candidate candidate)
{
	candidates->at = grow_array(candidates->at, candidates->count, sizeof(candidate));
	candidates->at[candidates->count++] = candidate;
}

/* A function answers to every symbol at its start, and not only to the one that perf shows. */
static void add_image(struct candidates *candidates, const struct image *image, size_t first)
{
	for (size_t i = 0; i < image->symbol_count; i++) {
		const struct symbol *symbol = &image->symbols[i];
		const struct function *function = image_function_at(image, symbol->address);

		/* A copy has the linker's symbols as absolute ones, and then its own. */
		if (!function || function->start != symbol->address || symbol_mark(symbol) ||
		    (image->is_copy && symbol->section != SHN_ABS))
			continue;
		add(candidates, (struct candidate) {
			symbol->name, image->path, symbol->file, symbol->address + image->bias,
			first + (function - image->functions),
		});
	}
	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];

		/* These names are no symbol of the linker's. */
		if (*function->name == '[' || strchr(function->name, '|'))
			add(candidates, (struct candidate) {
				function->name, image->path, NULL, function->start + image->bias,
				first + i,
			});
	}
}

/* A function that has another inside it goes on after that one, under a second number. */
static void choose(bool *chosen, const struct imageset *set, size_t number)
{
	struct location at = imageset_function(set, number);
	const struct function *last = &at.image->functions[at.image->function_count - 1];
	__u64 end = at.function->end;

	for (size_t i = 0; !at.function->is_shared && i < at.image->symbol_count; i++) {
		const struct symbol *symbol = &at.image->symbols[i];

		if (symbol->address == at.function->start && symbol->address + symbol->size > end)
			end = symbol->address + symbol->size;
	}
	for (const struct function *part = at.function; part <= last && part->start < end; part++)
		chosen[number + (part - at.function)] |= !strcmp(part->name, at.function->name);
}

static int choose_by_address(bool *chosen, const struct imageset *set, const char *text)
{
	char *end;
	struct location at = imageset_at(set, strtoull(text, &end, 16));

	if (*end || !at.function)
		return fail("no function of the firmware has the address %s", text);
	choose(chosen, set, at.number);
	return 0;
}

static int choose_by_name(bool *chosen, const struct imageset *set, struct candidates *all,
			  const char *name)
{
	__autofree char *safe = printable(name), *others = NULL;
	size_t count = search_fitting(all->at, all->count, name);
	bool is_shared = true;

	if (!count) {
		others = search_hints(all->at, all->count, name);
		return fail("the firmware has no function '%s'; %s%s", safe,
			    "if it was inlined, name its caller", others);
	}
	for (size_t i = 0; i < count; i++) {
		const struct function *function = imageset_function(set, all->at[i].index).function;

		if (function->is_shared && !name_fits(name, function->name))
			return fail("no sample can tell '%s' from other overlays; name '%s'", safe,
				    function->name);
		is_shared &= function->is_shared;
	}
	if (!is_shared && !search_is_one_function(all->at, count)) {
		others = search_list(all->at, count);
		return fail("'%s' fits several functions; give the address or full name of one:%s",
			    safe, others);
	}
	for (size_t i = 0; i < count; i++)
		choose(chosen, set, all->at[i].index);
	return 0;
}

int lookup_functions(bool *chosen, const struct imageset *set, const char *names)
{
	__autofree char *list = text_of("%s", names);
	struct candidates all = {};
	int ret = 0;

	for (size_t i = 0, first = 0; i < set->count; first += set->images[i++].function_count)
		add_image(&all, &set->images[i], first);
	for (char *rest = list; !ret && rest;) {
		const char *name = name_next(&rest);

		ret = strncasecmp(name, "0x", 2) ? choose_by_name(chosen, set, &all, name) :
						   choose_by_address(chosen, set, name);
	}
	free(all.at);
	return ret;
}
