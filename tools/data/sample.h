/* SPDX-License-Identifier: GPL-2.0 */
/* A sample, and the one place that knows how perf lays one out in a record. */
#ifndef TOOLS_DATA_SAMPLE_H
#define TOOLS_DATA_SAMPLE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_SAMPLE_COUNTS 64
/* As many as perf shows. */
#define MAX_CHAIN_DEPTH 127
/* The last address of a chain whose further callers are unknown. No core can run code there. */
#define CHAIN_CUT_IP 0x00c0000000000000ULL

struct sample_event {
	struct perf_event_attr attr;
	/* As perf printed it. For people only: know an event by its attr. */
	char *name;
};

/* A field that the event's sample_type leaves out is 0. */
struct sample {
	const struct sample_event *event;
	__u64 time, ip, period, id;
	__u32 pid, tid, cpu;
	/* Whether @ip is in Linux's kernel. */
	bool kernel;
	/* How many samples were lost just before this one. Only a batch tells that. */
	__u32 lost;

	const void *raw;
	__u32 raw_size;

	/* How many of @counts and of @chain there are. */
	size_t group_size, chain_depth;
	/* The totals of the event's group, each with the ID of its event. */
	struct sample_count {
		__u64 id, value;
	} counts[MAX_SAMPLE_COUNTS];
	/* @ip, and then the address of each call that led there. */
	__u64 chain[MAX_CHAIN_DEPTH];
};

/* Return: whether its chains have callers. With a plain -g, they hold only the address. */
bool event_has_stacks(const struct perf_event_attr *attr);

/* Files and rings hand samples to this. It returns 0 to go on, or an error. */
typedef int sample_fn(const struct sample *sample, void *context);

/* The record starts with its header, and need not be aligned. @sample->raw points into it. */
int sample_decode(struct sample *sample, const struct sample_event *event, const void *record);
/* Return: the size of the record, or an error if it needs more than @room. */
int sample_encode(const struct sample *sample, void *record, size_t room);
/* The same, but all except the chain comes from the @old record of @sample. */
int sample_replace_chain(const struct sample *sample, const void *old, void *record, size_t room);
/* The same, for a record which says that @lost samples were lost just before @sample. */
int sample_encode_loss(const struct sample *sample, __u64 lost, void *record, size_t room);
/*
 * Finds the ID that tells a record's event. perf puts it in the same place in all the
 * samples of a file, so the @attr of any of its events will do.
 */
int sample_find_id(__u64 *id, const struct perf_event_attr *attr, const void *record);

#endif
