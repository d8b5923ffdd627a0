/* SPDX-License-Identifier: GPL-2.0 */
/* Making the records, other than samples, that the kernel or perf would have written. */
#ifndef TOOLS_DATA_MAKE_H
#define TOOLS_DATA_MAKE_H

#include <stdbool.h>

#include "data/sample.h"

#define MAX_BUILD_ID_SIZE 20

/* In the trailer of a record that is no sample. */
#define FIELDS_AFTER_TIME \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* Is handed a whole record, which lasts only for the call. It returns 0, or an error. */
typedef int record_fn(const struct perf_event_header *record, void *context);

/* What the records have in common, and where they go. */
struct maker {
	/* Of the file's first event, by which perf reads a record that names no event. */
	const struct perf_event_attr *attr;
	/* A time of 0 comes before every sample. */
	__u64 time;
	record_fn *take;
	void *context;
};

struct build_id {
	__u8 size, bytes[MAX_BUILD_ID_SIZE];
};

struct mapping {
	__u32 pid;
	__u64 address, size, offset;
	const char *path;
	/* Its size is 0 if there is none. */
	struct build_id build_id;
};

/* The kernel and its modules are mapped in this process. */
#define KERNEL_PID ((__u32)-1)

int make_comm(const struct maker *maker, __u32 pid, __u32 tid, const char *name);
/* Tells perf to forget whichever thread had this TID before. */
int make_fork(const struct maker *maker, __u32 pid, __u32 tid);
int make_exit(const struct maker *maker, __u32 pid, __u32 tid);
/* For a file of code. */
int make_mapping(const struct maker *maker, const struct mapping *mapping);
/* For addresses that only get a name, in place of a file's. */
int make_label(const struct maker *maker, __u32 pid, __u64 address, __u64 size, const char *label);
/* Says that the kernel has written a 0 over the 0 at @address. */
int make_idle_poke(const struct maker *maker, __u64 address);

#endif
