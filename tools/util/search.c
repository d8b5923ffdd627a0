// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/names.h"
#include "util/search.h"
#include "util/text.h"

#define MAX_HINTS	3
/* Hints go by this much of the end of what was typed, which bounds their cost. */
#define MAX_COMPARED	40

struct hint {
	char *name;
	size_t edits;
};

size_t search_fitting(struct candidate *candidates, size_t count, const char *typed)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++) {
		struct candidate candidate = candidates[i];

		if (name_fits(typed, candidate.symbol)) {
			candidates[i] = candidates[found];
			candidates[found++] = candidate;
		}
	}
	return found;
}

static char *identity(const struct candidate *candidate)
{
	__autofree char *original = name_before_cloning(candidate->symbol);

	return name_in_full(original);
}

/* C++ gives one constructor or destructor several symbols, which demangle alike. */
static bool are_one_function(const struct candidate *a, const struct candidate *b)
{
	__autofree char *first = identity(a), *second = identity(b);

	if (a->program != b->program)
		return false;
	if (a->address == b->address)
		return true;
	if (a->source && b->source && strcmp(a->source, b->source))
		return false;
	return strcmp(a->symbol, b->symbol) && !strcmp(first, second);
}

bool search_is_one_function(const struct candidate *candidates, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t j = i - MIN(i, MAX_LISTED); j < i; j++)
			if (!are_one_function(&candidates[i], &candidates[j]))
				return false;
	return true;
}

/* Return: the fewest edits that turn @typed into some part of @name, whatever the case. */
static size_t count_edits(const char *typed, const char *name)
{
	size_t length = strlen(typed), edits[MAX_COMPARED + 1], fewest = length;

	for (size_t i = 0; i <= length; i++)
		edits[i] = i;
	for (; *name; name++) {
		char letter = tolower((unsigned char)*name);
		size_t diagonal = 0;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced = diagonal + (typed[i - 1] != letter);

			diagonal = edits[i];
			edits[i] = MIN(replaced, MIN(edits[i], edits[i - 1]) + 1);
		}
		fewest = MIN(fewest, edits[length]);
	}
	return fewest;
}

static int by_nearness(const void *a, const void *b)
{
	const struct hint *first = a, *second = b;

	return COMPARE(first->edits, second->edits) ?:
	       COMPARE(strlen(first->name), strlen(second->name)) ?:
	       strcmp(first->name, second->name);
}

char *search_hints(const struct candidate *candidates, size_t count, const char *typed)
{
	__autofree struct hint *hints = checked(calloc(count + 1, sizeof(*hints)));
	__autofree char *shown = name_shown(typed);
	char *wanted = shown + strlen(shown) - MIN(strlen(shown), MAX_COMPARED), *text;
	size_t size, given = 0;
	FILE *to = checked(open_memstream(&text, &size));

	for (char *letter = wanted; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	for (size_t i = 0; i < count; i++) {
		hints[i].name = name_shown(candidates[i].symbol);
		hints[i].edits = count_edits(wanted, hints[i].name);
	}
	qsort(hints, count, sizeof(*hints), by_nearness);
	for (size_t i = 0; i < count && given < MAX_HINTS; i++)
		if (hints[i].edits <= hints->edits + 1 &&
		    (!i || by_nearness(&hints[i - 1], &hints[i])))
			fprintf(to, "%s%s", given++ ? ", " : "\nthe nearest names are: ",
				hints[i].name);
	for (size_t i = 0; i < count; i++)
		free(hints[i].name);
	fclose(to);
	return checked(text);
}

char *search_list(const struct candidate *candidates, size_t count)
{
	char *text;
	size_t size;
	FILE *to = checked(open_memstream(&text, &size));

	for (size_t i = 0; i < MIN(count, MAX_LISTED); i++) {
		const struct candidate *candidate = &candidates[i];
		__autofree char *name = name_in_full(candidate->symbol);
		__autofree char *source = printable(candidate->source ?: candidate->program ?: "");

		fprintf(to, "\n  %#llx  %s%s%s", candidate->address, name, *source ? "  in " : "",
			basename(source));
	}
	if (count > MAX_LISTED)
		fprintf(to, "\n  and %zu more", count - MAX_LISTED);
	fclose(to);
	return checked(text);
}
