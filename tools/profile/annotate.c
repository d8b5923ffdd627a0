// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "data/rewrite.h"
#include "pmu/cpu.h"
#include "profile/annotate.h"
#include "util/alloc.h"
#include "util/error.h"

#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* A zeroed trailer gives the record time 0, before every sample. */
static void write_record(FILE *to, const struct perf_event_attr *attr, __u32 type, __u16 misc,
			 const void *body, size_t body_size, const char *name)
{
	static const char zeros[8 * 8];
	size_t padding = 8 - strlen(name) % 8;
	struct perf_event_header header = { .type = type, .misc = misc };

	if (attr->sample_id_all)
		padding += 8 * __builtin_popcountll(attr->sample_type & SAMPLE_ID_FIELDS);
	header.size = sizeof(header) + body_size + strlen(name) + padding;

	fwrite(&header, sizeof(header), 1, to);
	fwrite(body, body_size, 1, to);
	fputs(name, to);
	fwrite(zeros, padding, 1, to);
}

/* This gives a name to the samples of a core that hides its PC in WFI. */
static void write_sleep(FILE *to, const struct perf_event_attr *attr, __u32 pid)
{
	const struct {
		__u32 pid, tid;
		__u64 address, size, offset;
	} mapping = { pid, pid, cpu_asleep_ip(), 1, 0 };

	write_record(to, attr, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &mapping, sizeof(mapping),
		     "[asleep]");
}

static void write_range(FILE *to, const struct perf_event_attr *attr, const struct range *range,
			const struct kept_copy *copy, __u32 pid)
{
	struct {
		__u32 pid, tid;
		__u64 address, size, offset;
		__u8 build_id_size, reserved[3], build_id[20];
		__u32 protection, flags;
	} mapping = {
		.pid = pid, .tid = pid,
		.address = range->start, .size = range->end - range->start,
		.offset = range->linked_at, .build_id_size = sizeof(copy->build_id),
		.protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
	};

	memcpy(mapping.build_id, copy->build_id, sizeof(copy->build_id));
	write_record(to, attr, PERF_RECORD_MMAP2,
		     PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
		     &mapping, sizeof(mapping), copy->path);
}

int annotate_recording(struct data_file *file, const struct imageset *images, __u64 left_out,
		       __u32 pid, const struct threads *threads)
{
	__autofree char *records = NULL;
	/* perf reads a record that names no event by the first event's attributes. */
	const struct perf_event_attr *attr = &file->events->attr;
	const __u32 thread[2] = { pid, pid };
	char comm[16];
	size_t size;
	FILE *to = checked(open_memstream(&records, &size));

	snprintf(comm, sizeof(comm), "%s", basename(images->images->path));
	write_record(to, attr, PERF_RECORD_COMM, 0, thread, sizeof(thread), comm);
	for (size_t i = 0; i < images->range_count; i++) {
		const struct range *range = &images->ranges[i];
		const struct image *image = &images->images[range->image];

		if (!(left_out >> range->image & 1))
			write_range(to, attr, range, &image->copies[range->copy], pid);
	}
	write_sleep(to, attr, pid);
	for (size_t i = 0; i < threads->count; i++)
		write_record(to, attr, PERF_RECORD_COMM, 0,
			     (__u32 []) { pid, threads->list[i]->tid }, sizeof(thread),
			     threads->list[i]->name);
	fclose(to);

	if (file_replace_process(file, pid, checked(records), size))
		return fail("%s; its samples are intact, and 'extpmu symbolize' can add the names",
			    error_message());
	return 0;
}
