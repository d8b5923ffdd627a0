/* SPDX-License-Identifier: GPL-2.0 */
/* Packing samples into a batch. The uapi header describes the format. */
#ifndef EXTPMU_A53_BATCH_H
#define EXTPMU_A53_BATCH_H

#include <linux/math.h>
#include <linux/string.h>

#include <uapi/extpmu/a53.h>

/* Enough to make the cost of a perf record small, and few enough for a buffer of one page. */
#define A53_BATCH_ENTRIES 400

/**
 * struct a53_batch - one that is being filled
 * @next: the first free entry
 * @changes: how many of the entries are not samples
 * @fields: their values after the entries so far
 * @field_pairs: the same
 * @head: the start of the raw data
 * @entries: the rest. One sample can add an entry for every field, and sets a few twice.
 */
struct a53_batch {
	struct extpmu_a53_entry *next;
	u32 changes;
	union {
		u32 fields[EXTPMU_A53_FIELDS];
		u64 field_pairs[EXTPMU_A53_FIELDS / 2];
	};
	struct extpmu_a53_batch head;
	struct extpmu_a53_entry entries[A53_BATCH_ENTRIES + EXTPMU_A53_FIELDS + 8];
};

static_assert(sizeof(u32) * (EXTPMU_A53_FIELDS - EXTPMU_A53_FIELD_RECORD) ==
	      sizeof(struct extpmu_a53_record) + sizeof(u64) * EXTPMU_A53_MAX_WATCHES +
	      EXTPMU_A53_MAX_NAME);

static inline void a53_batch_start(struct a53_batch *batch, u64 now)
{
	memset(batch->fields, 0, sizeof(batch->fields));
	batch->head = (struct extpmu_a53_batch) { .time = now };
	batch->next = batch->entries;
	batch->changes = 0;
}

static inline bool a53_batch_is_full(const struct a53_batch *batch)
{
	return batch->next >= batch->entries + A53_BATCH_ENTRIES;
}

static inline void a53_batch_put(struct a53_batch *batch, unsigned int field, u32 value)
{
	*batch->next++ = (struct extpmu_a53_entry) { EXTPMU_A53_SET_FIELD + field, value };
	batch->changes++;
}

static inline void a53_batch_set(struct a53_batch *batch, unsigned int field, u32 value)
{
	if (likely(batch->fields[field] == value))
		return;
	batch->fields[field] = value;
	a53_batch_put(batch, field, value);
}

/* Sets eight bytes of the record. */
static __always_inline void a53_batch_set_word(struct a53_batch *batch, unsigned int index,
					       u64 word)
{
	unsigned int field = EXTPMU_A53_FIELD_RECORD + 2 * index;
	union {
		u64 word;
		u32 halves[2];
	} value = { word };

	if (likely(batch->field_pairs[field / 2] == word))
		return;
	a53_batch_set(batch, field, value.halves[0]);
	a53_batch_set(batch, field + 1, value.halves[1]);
}

/* @record is aligned, and padded, to eight bytes. */
static inline void a53_batch_set_record(struct a53_batch *batch, const void *record, u32 size)
{
	const u64 *words = record;
	unsigned int i;

	a53_batch_set(batch, EXTPMU_A53_FIELD_RECORD_SIZE, size);
	for (i = 0; i < DIV_ROUND_UP(size, sizeof(u64)); i++)
		a53_batch_set_word(batch, i, words[i]);
}

static inline void a53_batch_add(struct a53_batch *batch, u32 ns_after_start, u32 low)
{
	*batch->next++ = (struct extpmu_a53_entry) { ns_after_start, low };
}

static inline u32 a53_batch_samples(const struct a53_batch *batch)
{
	return batch->next - batch->entries - batch->changes;
}

/* Return: the size of the raw data. */
static inline u32 a53_batch_finish(struct a53_batch *batch)
{
	batch->head.entry_count = batch->next - batch->entries;
	batch->head.sample_count = a53_batch_samples(batch);
	return (void *)batch->next - (void *)&batch->head;
}

#endif
