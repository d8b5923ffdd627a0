// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "firmware/thumb.h"
#include "probe/mvp-shim.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define MAX_ROWS	4096
#define WORDS(object)	(sizeof(object) / sizeof(__u32))

static const char relink[] = "link without -flto, and with -Wl,@extpmu-mvp.flags";

struct shim_row {
	__u32 key;
	/* The shim's counts, without their wraps. */
	__u64 booked[MVP_COUNTERS];
	/* With the latest program, which the shim books only when the next one starts. */
	__u64 counts[MVP_COUNTERS];
	__u64 taken[MVP_COUNTERS];
};

static bool find_table(struct shim_table *table, const struct symbol *symbol)
{
	if (!symbol || !symbol->size || symbol->size % sizeof(*table->read) ||
	    symbol->size > (1 + MAX_ROWS) * sizeof(*table->read))
		return false;
	table->address = symbol->address;
	table->size = symbol->size / sizeof(*table->read);
	table->read = checked(calloc(table->size, sizeof(*table->read)));
	table->rows = checked(calloc(table->size, sizeof(*table->rows)));
	return true;
}

int mvp_shim_find(struct mvp_shim *shim, const struct image *image,
		  const struct mvp_symbols *symbols)
{
	const struct symbol *state = image_symbol(image, "extpmu_mvp_state");
	struct shim_table *tables = shim->tables;

	*shim = (struct mvp_shim) { .image = image, .totals_address = symbols->totals };
	if (!state)
		return fail("the shim is missing from %s, or LTO has dropped it; %s, and %s",
			    image->path, "add extpmu-mvp.c to the firmware", relink);
	if (state->size != sizeof(shim->state) ||
	    !find_table(&tables[EXTPMU_MVP_BY_CALLER], image_symbol(image, "extpmu_mvp_callers")) ||
	    !find_table(&tables[EXTPMU_MVP_BY_LAYER], image_symbol(image, "extpmu_mvp_layers")))
		return fail("the shim in %s is of another version, or has over %d rows in a table",
			    image->path, MAX_ROWS);
	shim->state_address = state->address;
	return 0;
}

static int read_tables(struct mvp_shim *shim, struct openocd *openocd)
{
	for (size_t i = 0; i < EXTPMU_MVP_TABLES; i++) {
		struct shim_table *table = &shim->tables[i];
		size_t rows = MIN(shim->state.tables[i].last_used, table->size - 1) + 1;

		if (openocd_read(openocd, table->address, (__u32 *)table->read,
				 rows * WORDS(*table->read)))
			return -1;
	}
	return 0;
}

/* Each count only grows, so it is right by itself. Only the pending part needs a still table. */
int mvp_shim_read(struct mvp_shim *shim, struct openocd *openocd)
{
	__u32 totals[MVP_COUNTERS], sequence;

	if (openocd_read(openocd, shim->state_address, (__u32 *)&shim->state, WORDS(shim->state)) ||
	    read_tables(shim, openocd) ||
	    openocd_read(openocd, shim->totals_address, totals, MVP_COUNTERS) ||
	    openocd_read(openocd, shim->state_address, &sequence, 1))
		return -1;
	for (size_t i = 0; i < MVP_COUNTERS; i++) {
		shim->pending[i] = totals[i] - shim->state.booked[i];
		if (sequence != shim->state.sequence || sequence % 2)
			shim->pending[i] = 0;
	}
	return 0;
}

int mvp_shim_check(const struct mvp_shim *shim)
{
	const struct extpmu_mvp_state *state = &shim->state, *last = &shim->last_state;

	for (size_t i = 0; i < EXTPMU_MVP_TABLES; i++)
		if (state->tables[i].last_used >= shim->tables[i].size ||
		    state->tables[i].last_used < last->tables[i].last_used)
			return fail("the shim's tables were overwritten, or the chip was reset");
	if (!state->tables[EXTPMU_MVP_BY_CALLER].last_used && (shim->pending[0] | shim->pending[1]))
		return fail("programs have run, but the shim does nothing, as happens with LTO; %s",
			    relink);
	if (shim->has_baseline && state->falls > shim->earlier_falls)
		return fail("the shim has seen the totals fall: the firmware has zeroed them");
	return 0;
}

static bool has_fallen(__u32 growth)
{
	return growth > INT32_MAX;
}

static void update_row(struct shim_row *row, const struct extpmu_mvp_row *read,
		       const __u32 *pending, bool is_baseline)
{
	row->key = read->key;
	for (size_t i = 0; i < MVP_COUNTERS; i++) {
		__u32 more = pending && !has_fallen(pending[i]) ? pending[i] : 0;

		row->booked[i] += read->counts[i] - (__u32)row->booked[i];
		row->counts[i] = MAX(row->counts[i], row->booked[i] + more);
		if (is_baseline)
			row->taken[i] = row->counts[i];
	}
}

void mvp_shim_add(struct mvp_shim *shim)
{
	for (size_t i = 0; i < EXTPMU_MVP_TABLES; i++)
		for (size_t row = 0; row <= shim->state.tables[i].last_used; row++)
			update_row(&shim->tables[i].rows[row], &shim->tables[i].read[row],
				   row == shim->state.tables[i].current ? shim->pending : NULL,
				   !shim->has_baseline);
	if (!shim->has_baseline)
		shim->earlier_falls = shim->state.falls + has_fallen(shim->pending[0]) +
				      has_fallen(shim->pending[1]);
	shim->last_state = shim->state;
	shim->has_baseline = true;
}

/* A function that ends by jumping to the driver leaves its own caller's return address. */
static char *name_of_caller(const struct image *image, __u32 return_address)
{
	const struct function *function = image_function_at(image, (return_address & ~1U) - 1);
	const struct function *called = NULL;
	char *symbol, *name;
	__u32 target;

	if (!function)
		return text_of("0x%08x", return_address);
	if (thumb_call_before(function->code, return_address & ~1U, &target))
		called = image_function_at(image, target);
	if (called && !strstr(called->name, "__wrap_sli_mvp_"))
		function = called;
	if (!function->symbol)
		return text_of("%s", function->name);
	symbol = name_before_cloning(function->symbol->name);
	name = name_shown(symbol);
	free(symbol);
	return name;
}

static char *name_of_row(const struct mvp_shim *shim, unsigned int table, size_t row)
{
	__u32 key = shim->tables[table].rows[row].key;

	if (table == EXTPMU_MVP_BY_CALLER)
		return name_of_caller(shim->image, key);
	if (!row)
		return text_of("[others]");
	return key == EXTPMU_MVP_NO_LAYER ? text_of("[untagged]") : text_of("%u", key);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(((const struct mvp_share *)a)->name, ((const struct mvp_share *)b)->name);
}

static int by_count(const void *a, const void *b)
{
	return COMPARE(((const struct mvp_share *)b)->counts[0],
		       ((const struct mvp_share *)a)->counts[0]) ?: by_name(a, b);
}

/* A function can start programs in several places. Return: how many shares are left. */
static size_t merge_by_name(struct mvp_share *shares, size_t count)
{
	size_t kept = 0;

	qsort(shares, count, sizeof(*shares), by_name);
	for (size_t i = 0; i < count; i++) {
		if (!kept || by_name(&shares[kept - 1], &shares[i])) {
			shares[kept++] = shares[i];
			continue;
		}
		for (size_t counter = 0; counter < MVP_COUNTERS; counter++)
			shares[kept - 1].counts[counter] += shares[i].counts[counter];
		free(shares[i].name);
	}
	return kept;
}

static bool has_tags(const struct mvp_shim *shim)
{
	size_t used = shim->last_state.tables[EXTPMU_MVP_BY_LAYER].last_used;

	return used > 1 ||
	       (used && shim->tables[EXTPMU_MVP_BY_LAYER].rows[1].key != EXTPMU_MVP_NO_LAYER);
}

int mvp_shim_take(struct mvp_shim *shim, unsigned int table, struct mvp_share **shares)
{
	size_t count = 0;
	int ret = 0;

	*shares = checked(calloc(shim->tables[table].size, sizeof(**shares)));
	if (table == EXTPMU_MVP_BY_LAYER && !has_tags(shim))
		return 0;
	for (size_t i = 0; i <= shim->last_state.tables[table].last_used; i++) {
		struct shim_row *row = &shim->tables[table].rows[i];
		struct mvp_share *share = &(*shares)[count];

		if (!memcmp(row->counts, row->taken, sizeof(row->taken)))
			continue;
		for (size_t counter = 0; counter < MVP_COUNTERS; counter++)
			share->counts[counter] = row->counts[counter] - row->taken[counter];
		memcpy(row->taken, row->counts, sizeof(row->taken));
		share->name = name_of_row(shim, table, i);
		count++;

		/* Any function may be short of these counts. */
		if (table == EXTPMU_MVP_BY_CALLER && !i)
			ret = fail("the shim's table is full; raise EXTPMU_MVP_CALLERS above %zu",
				   shim->tables[table].size - 1);
		else if (table == EXTPMU_MVP_BY_CALLER && !row->key)
			ret = fail("the shim has missed the callers of some programs; %s", relink);
	}
	if (ret) {
		mvp_shares_free(*shares, count);
		return ret;
	}
	count = merge_by_name(*shares, count);
	if (table == EXTPMU_MVP_BY_CALLER)
		qsort(*shares, count, sizeof(**shares), by_count);
	return count;
}

void mvp_shares_free(struct mvp_share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(shares[i].name);
	free(shares);
}
