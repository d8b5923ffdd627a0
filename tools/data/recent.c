// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "data/recent.h"
#include "util/alloc.h"

/* Records lie end to end in it. The longest that there can be fits. */
struct chunk {
	struct chunk *next;
	__u64 until;
	size_t used;
	char records[UINT16_MAX + 1];
};

static int each_record(const char *records, size_t size, record_fn *take, void *context)
{
	const struct perf_event_header *record;
	int ret = 0;

	for (size_t done = 0; !ret && done < size; done += record->size) {
		record = (const struct perf_event_header *)(records + done);
		ret = take(record, context);
	}
	return ret;
}

static bool is_of_kernel(const struct perf_event_header *record)
{
	/* Such a record starts with its PID, and that of the idle task is 0. */
	if (record->type == PERF_RECORD_MMAP)
		return !*(const __u32 *)(record + 1);
	return (record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_TEXT_POKE) &&
	       (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

static int keep_if_of_kernel(const struct perf_event_header *record, void *context)
{
	struct recent *recent = context;

	if (!is_of_kernel(record))
		return 0;
	recent->kept = checked(realloc(recent->kept, recent->kept_size + record->size));
	memcpy(recent->kept + recent->kept_size, record, record->size);
	recent->kept_size += record->size;
	return 0;
}

static void drop_oldest(struct recent *recent)
{
	struct chunk *chunk = recent->oldest;

	each_record(chunk->records, chunk->used, keep_if_of_kernel, recent);
	recent->dropped_until = chunk->until;
	recent->oldest = chunk->next;
	recent->size -= sizeof(*chunk);
	free(chunk);
}

void recent_drop_before(struct recent *recent, __u64 time)
{
	while (recent->oldest != recent->newest && recent->oldest->until < time)
		drop_oldest(recent);
}

void recent_shrink(struct recent *recent, size_t size)
{
	while (recent->oldest != recent->newest && recent->size > size)
		drop_oldest(recent);
}

static void add_chunk(struct recent *recent)
{
	struct chunk *chunk = checked(malloc(sizeof(*chunk)));

	chunk->next = NULL;
	chunk->used = 0;
	*(recent->newest ? &recent->newest->next : &recent->oldest) = chunk;
	recent->newest = chunk;
	recent->size += sizeof(*chunk);
	recent_shrink(recent, recent->limit);
}

int recent_add(const struct perf_event_header *record, void *context)
{
	struct recent *recent = context;
	struct chunk *chunk = recent->newest;

	if (!chunk || chunk->used + record->size > sizeof(chunk->records))
		add_chunk(recent);
	chunk = recent->newest;
	memcpy(chunk->records + chunk->used, record, record->size);
	chunk->used += record->size;
	chunk->until = recent->now;
	return 0;
}

int recent_replay(const struct recent *recent, record_fn *take, void *context)
{
	int ret = each_record(recent->kept, recent->kept_size, take, context);

	for (const struct chunk *chunk = recent->oldest; !ret && chunk; chunk = chunk->next)
		ret = each_record(chunk->records, chunk->used, take, context);
	return ret;
}

void recent_free(struct recent *recent)
{
	while (recent->oldest)
		drop_oldest(recent);
	free(recent->kept);
	*recent = (struct recent) {};
}
