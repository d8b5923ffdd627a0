// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "live/hits.h"
#include "util/alloc.h"
#include "util/text.h"

#define FIRST_ROOM 2048

void hits_add(struct hits *hits, const struct place *place)
{
	if (hits->count == hits->room) {
		hits->room = 2 * hits->room ?: FIRST_ROOM;
		hits->at = checked(reallocarray(hits->at, hits->room, sizeof(*place)));
	}
	hits->at[hits->count++] = *place;
}

void hits_drop_names(struct hits *hits)
{
	for (struct place *place = hits->at; place < hits->at + hits->count; place++)
		if (!place->in_linux)
			*place = (struct place) { .address = place->address };
}

/* The code of a stripped program counts together. Return: NULL if only the address is known. */
static const char *owner_of(const struct place *place)
{
	return place->function ?: place->program;
}

static int by_function(const void *a, const void *b)
{
	const struct place *first = a, *second = b;

	return COMPARE((uintptr_t)owner_of(first), (uintptr_t)owner_of(second)) ?:
	       COMPARE(first->address, second->address);
}

static char *name_of(const struct place *place)
{
	if (place->address == cpu_asleep_ip())
		return text_of("[asleep]");
	if (place->function)
		return text_of("%s", place->function);
	if (place->program) {
		__autofree char *program = printable(basename(place->program));

		return text_of("[unknown] in %s", program);
	}
	return text_of("0x%llx", place->address);
}

void hits_share_out(struct shares *functions, struct hits *hits)
{
	const struct place *end = hits->at + hits->count;
	struct share *share = NULL;
	size_t run, longest_run = 0;

	if (hits->count)
		qsort(hits->at, hits->count, sizeof(*hits->at), by_function);
	for (const struct place *place = hits->at; place < end; place += run) {
		for (run = 1; place + run < end && !by_function(place, place + run);)
			run++;
		if (!share || !owner_of(place) || owner_of(place) != owner_of(&share->place)) {
			share = shares_add(functions, name_of(place), 0);
			longest_run = 0;
		}
		share->samples += run;
		if (run > longest_run) {
			share->place = *place;
			longest_run = run;
		}
	}
	shares_sort(functions);
}

void hits_free(struct hits *hits)
{
	free(hits->at);
	*hits = (struct hits) {};
}
