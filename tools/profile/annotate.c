// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "data/make.h"
#include "data/rewrite.h"
#include "pmu/cpu.h"
#include "profile/annotate.h"
#include "util/alloc.h"
#include "util/error.h"

/* No record has this PID, so none is replaced. */
#define NO_PROCESS (KERNEL_PID - 1)

static int put_in_stream(const struct perf_event_header *record, void *stream)
{
	fwrite(record, record->size, 1, stream);
	return 0;
}

static int make_range(const struct maker *maker, const struct range *range,
		      const struct kept_copy *copy, __u32 pid)
{
	struct mapping mapping = {
		.pid = pid, .address = range->start, .size = range->end - range->start,
		.offset = range->linked_at, .path = copy->path,
		.build_id.size = sizeof(copy->build_id),
	};

	memcpy(mapping.build_id.bytes, copy->build_id, sizeof(copy->build_id));
	return make_mapping(maker, &mapping);
}

int annotate_mappings(const struct maker *maker, const struct imageset *images, __u64 left_out,
		      __u32 pid)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < images->range_count; i++) {
		const struct range *range = &images->ranges[i];
		const struct image *image = &images->images[range->image];

		if (!(left_out >> range->image & 1))
			ret = make_range(maker, range, &image->copies[range->copy], pid);
	}
	return ret;
}

int annotate_recording(struct data_file *file, const struct imageset *images, __u64 left_out,
		       __u32 pid, const struct threads *threads)
{
	__autofree char *records = NULL;
	char comm[16];
	size_t size;
	FILE *to = checked(open_memstream(&records, &size));
	const struct maker maker = {
		.attr = &file->events->attr, .take = put_in_stream, .context = to,
	};

	snprintf(comm, sizeof(comm), "%s", basename(images->images->path));
	make_comm(&maker, pid, pid, comm);
	annotate_mappings(&maker, images, left_out, pid);
	/* This gives a name to the samples of a core that hides its PC in WFI. */
	make_label(&maker, pid, cpu_asleep_ip(), 1, "[asleep]");
	for (size_t i = 0; i < threads->count; i++)
		make_comm(&maker, pid, threads->list[i]->tid, threads->list[i]->name);
	fclose(to);

	if (file_replace_process(file, pid, checked(records), size))
		return fail("%s; its samples are intact, and 'extpmu symbolize' can add the names",
			    error_message());
	return 0;
}

int annotate_modules(struct data_file *file, const struct mapping *modules, size_t count)
{
	__autofree char *records = NULL;
	size_t size;
	FILE *to = checked(open_memstream(&records, &size));
	const struct maker maker = {
		.attr = &file->events->attr, .take = put_in_stream, .context = to,
	};

	for (size_t i = 0; i < count; i++)
		make_mapping(&maker, &modules[i]);
	fclose(to);
	return count ? file_replace_process(file, NO_PROCESS, checked(records), size) : 0;
}
