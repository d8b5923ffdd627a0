// SPDX-License-Identifier: GPL-2.0
#include "analysis/mvp-estimate.h"
#include "cmd/mvp-shares.h"
#include "util/alloc.h"
#include "util/text.h"

struct listing {
	const char *mvp, *kind;
	const size_t *events;
	struct mvp_share *shares;
	size_t count;
};

static void print_lines(const struct listing *listing, const struct fields *fields)
{
	for (size_t i = 0; i < listing->count; i++) {
		__autofree char *field = output_escape(listing->shares[i].name, fields->separator);
		const __u64 *counts = listing->shares[i].counts;

		for (size_t counter = 0; counter < MVP_COUNTERS; counter++) {
			__autofree char *name = text_of("%s/%s/%s:%s", listing->mvp,
							mvp_events[listing->events[counter]].name,
							listing->kind, field);

			output_fields(stdout, fields, counts[counter], 0, "cycles", name);
		}
	}
}

static void print_table(const struct listing *listing)
{
	__u64 sums[MVP_COUNTERS] = {};

	putchar('\n');
	for (size_t counter = 0; counter < MVP_COUNTERS; counter++) {
		printf("%22s", mvp_events[listing->events[counter]].name);
		for (size_t i = 0; i < listing->count; i++)
			sums[counter] += listing->shares[i].counts[counter];
	}
	printf("  %s\n", listing->kind);

	for (size_t i = 0; i < listing->count; i++) {
		const struct mvp_share *share = &listing->shares[i];

		for (size_t counter = 0; counter < MVP_COUNTERS; counter++)
			printf("%14llu %6.1f%%", share->counts[counter],
			       100.0 * share->counts[counter] / (sums[counter] ?: 1));
		printf("  %s\n", share->name);
	}
}

int mvp_shares_print(struct mvp_shim *shim, const char *mvp, const size_t events[MVP_COUNTERS],
		     const struct fields *fields)
{
	static const char * const kinds[] = {
		[EXTPMU_MVP_BY_CALLER] = "function", [EXTPMU_MVP_BY_LAYER] = "layer",
	};
	int ret = 0;

	for (size_t table = 0; table < ARRAY_SIZE(kinds); table++) {
		struct listing listing = { .mvp = mvp, .kind = kinds[table], .events = events };
		int count = mvp_shim_take(shim, table, &listing.shares);

		if (count < 0) {
			ret = count;
			continue;
		}
		listing.count = count;
		if (fields->separator)
			print_lines(&listing, fields);
		else if (count)
			print_table(&listing);
		mvp_shares_free(listing.shares, count);
	}
	fflush(stdout);
	return ret;
}
