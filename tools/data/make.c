// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "data/make.h"

/* The longest body and trailer, with room to spare. */
#define MAX_FIXED_SIZE 256

struct task_body {
	__u32 pid, parent_pid, tid, parent_tid;
	__u64 time;
};

/* All but the time is 0. */
static __u64 *add_trailer(__u64 *next, const struct maker *maker)
{
	__u64 type = maker->attr->sample_id_all ? maker->attr->sample_type : 0;

	if (type & PERF_SAMPLE_TID)
		*next++ = 0;
	if (type & PERF_SAMPLE_TIME)
		*next++ = maker->time;
	for (int left = __builtin_popcountll(type & FIELDS_AFTER_TIME); left--;)
		*next++ = 0;
	return next;
}

/* @body is made of whole words. @name may be NULL. */
static int make(const struct maker *maker, __u32 type, __u16 misc, const void *body, size_t size,
		const char *name)
{
	struct {
		struct perf_event_header header;
		__u64 words[(MAX_FIXED_SIZE + PATH_MAX) / sizeof(__u64)];
	} record;
	__u64 *next = mempcpy(record.words, body, size);

	if (name) {
		size_t length = strnlen(name, PATH_MAX - 1);

		next[length / sizeof(*next)] = 0;
		memcpy(next, name, length);
		next += length / sizeof(*next) + 1;
	}
	next = add_trailer(next, maker);
	record.header = (struct perf_event_header) { type, misc, (char *)next - (char *)&record };
	return maker->take(&record.header, maker->context);
}

int make_comm(const struct maker *maker, __u32 pid, __u32 tid, const char *name)
{
	const __u32 thread[] = { pid, tid };

	return make(maker, PERF_RECORD_COMM, 0, thread, sizeof(thread), name);
}

int make_fork(const struct maker *maker, __u32 pid, __u32 tid)
{
	const struct task_body body = { pid, KERNEL_PID, tid, KERNEL_PID, maker->time };

	return make(maker, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &body, sizeof(body), NULL);
}

int make_exit(const struct maker *maker, __u32 pid, __u32 tid)
{
	const struct task_body body = { pid, KERNEL_PID, tid, KERNEL_PID, maker->time };

	return make(maker, PERF_RECORD_EXIT, 0, &body, sizeof(body), NULL);
}

int make_mapping(const struct maker *maker, const struct mapping *mapping)
{
	bool is_kernel = mapping->pid == KERNEL_PID;
	struct {
		__u32 pid, tid;
		__u64 address, size, offset;
		__u8 build_id_size, reserved[3], build_id[MAX_BUILD_ID_SIZE];
		__u32 protection, flags;
	} body = {
		.pid = mapping->pid, .tid = is_kernel ? 0 : mapping->pid,
		.address = mapping->address, .size = mapping->size, .offset = mapping->offset,
		.build_id_size = mapping->build_id.size,
		.protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
	};

	memcpy(body.build_id, mapping->build_id.bytes, mapping->build_id.size);
	return make(maker, PERF_RECORD_MMAP2,
		    (is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
		    (mapping->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		    &body, sizeof(body), mapping->path);
}

int make_label(const struct maker *maker, __u32 pid, __u64 address, __u64 size, const char *label)
{
	const struct {
		__u32 pid, tid;
		__u64 address, size, offset;
	} body = { pid, pid, address, size, 0 };

	return make(maker, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &body, sizeof(body), label);
}

int make_idle_poke(const struct maker *maker, __u64 address)
{
	const struct {
		__u64 address;
		__u16 old_size, new_size;
		__u8 bytes[4];
	} body = { address, 1, 1, {} };

	return make(maker, PERF_RECORD_TEXT_POKE, PERF_RECORD_MISC_KERNEL, &body, sizeof(body),
		    NULL);
}
