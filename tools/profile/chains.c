// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "data/remake.h"
#include "data/walk.h"
#include "profile/annotate.h"
#include "profile/chains.h"

struct chainer {
	struct remake remake;
	struct unwinder unwinder;
	struct chain_tally *tally;
	__u32 pid;
	/* The record that the walk is at. */
	const void *record;
};

bool file_has_stacks(const struct data_file *file)
{
	for (size_t i = 0; i < file->event_count; i++)
		if (event_has_stacks(&file->events[i].attr))
			return true;
	return false;
}

static void count_end(struct chain_tally *tally, enum chain_end end, const struct sample *sample,
		      const struct extpmu_a53_stack *stack)
{
	bool is_loaded = stack->flags & EXTPMU_A53_STACK_LOADED;

	if (end == CHAIN_UNDESCRIBED && !tally->ends[end])
		tally->undescribed = sample->chain[sample->chain_depth - 1];
	tally->halted++;
	tally->loaded += is_loaded;
	tally->ends[end]++;
	if (end == CHAIN_BEYOND_COPY) {
		tally->uncopied += !stack->size;
		tally->beyond_load += stack->size && is_loaded;
	}
}

bool chain_unwind(struct sample *sample, struct unwinder *unwinder, struct chain_tally *tally)
{
	struct extpmu_a53_stack stack;
	const void *bytes = stack_decode(&stack, sample->raw, sample->raw_size);
	struct snapshot snapshot;
	enum chain_end end;

	if (!bytes)
		return false;
	tally->limits = stack_limits_of(&sample->event->attr);
	sample->chain[0] = sample->ip;
	sample->chain_depth = 1;
	if (!(stack.flags & EXTPMU_A53_STACK_HALTED)) {
		tally->asleep++;
		return true;
	}

	snapshot = (struct snapshot) {
		sample->ip, stack.sp, stack.x29, stack.x30, bytes, stack.size
	};
	sample->chain_depth = MAX_CHAIN_DEPTH - 1;
	end = unwind(unwinder, &snapshot, sample->chain, &sample->chain_depth);
	count_end(tally, end, sample, &stack);
	if (end != CHAIN_WHOLE)
		sample->chain[sample->chain_depth++] = CHAIN_CUT_IP;
	return true;
}

static int take_record(const void *record, void *context)
{
	struct chainer *chainer = context;
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	chainer->record = record;
	return header.type == PERF_RECORD_SAMPLE ? 0 : remake_copy_record(&chainer->remake, record);
}

static int take_sample(const struct sample *old, void *context)
{
	struct chainer *chainer = context;
	const void *record = chainer->record;
	struct sample sample = *old;

	/* A batch of another event gives many samples from one record. */
	chainer->record = NULL;
	if (sample.pid != chainer->pid || !event_has_stacks(&sample.event->attr) ||
	    !chain_unwind(&sample, &chainer->unwinder, chainer->tally))
		return record ? remake_copy_record(&chainer->remake, record) : 0;
	return remake_keep(&chainer->remake,
			   sample_replace_chain(&sample, record, remake_place(&chainer->remake),
						REMAKE_ROOM));
}

static int put_record(const struct perf_event_header *record, void *remake)
{
	return remake_copy_record(remake, record);
}

int chains_add(const struct data_file *file, const struct imageset *images,
	       const struct imageset *marks, __u32 pid, struct chain_tally *tally)
{
	struct chainer chainer = { .tally = tally, .pid = pid };
	const struct visitor visitor = {
		.record = take_record, .sample = take_sample, .context = &chainer,
	};
	const struct maker maker = {
		.attr = &file->events->attr, .take = put_record, .context = &chainer.remake,
	};
	int ret;

	*tally = (struct chain_tally) {};
	unwinder_open(&chainer.unwinder, images);
	ret = remake_start(&chainer.remake, file) ?: annotate_mappings(&maker, marks, 0, pid) ?:
	      file_walk(file, &visitor);
	unwinder_close(&chainer.unwinder);
	return remake_end(&chainer.remake, ret);
}
