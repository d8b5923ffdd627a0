// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "pmu/reads.h"
#include "util/alloc.h"
#include "util/text.h"

static int cannot_open(const char *path)
{
	if (errno == EACCES)
		return fail("cannot open %s: %m; run as root", path);
	if (errno == ENOENT)
		return fail("cannot open %s: %m; load the modules that came with this tool", path);
	return fail("cannot open %s: %m", path);
}

int memory_ranges_read(struct memory_ranges *memory, const struct cpu_pmu *pmu)
{
	__autofree char *path = text_of("%s/memory", pmu->path);
	FILE *file = fopen(path, "re");

	*memory = (struct memory_ranges) {};
	if (!file)
		return cannot_open(path);
	while (memory->count < MAX_MEMORY_RANGES &&
	       fscanf(file, "%llx-%llx", &memory->ranges[memory->count].first,
		      &memory->ranges[memory->count].last) == 2)
		memory->count++;
	fclose(file);
	return 0;
}

bool memory_ranges_hold(const struct memory_ranges *memory, __u64 address)
{
	for (size_t i = 0; i < memory->count; i++)
		if (address >= memory->ranges[i].first && address <= memory->ranges[i].last)
			return true;
	return false;
}

int reads_define(struct defined_reads *defined, const struct cpu_pmu *pmu,
		 const struct extpmu_a53_reads *reads)
{
	__autofree char *path = text_of("/dev/%s", basename(pmu->path));

	defined->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (defined->fd < 0)
		return cannot_open(path);
	defined->id = ioctl(defined->fd, EXTPMU_A53_DEFINE_READS, reads);
	if (defined->id > 0)
		return 0;
	error_set("%s refuses to read the firmware's memory: %m", path);
	reads_release(defined);
	return -1;
}

void reads_release(struct defined_reads *defined)
{
	if (defined->fd >= 0)
		close(defined->fd);
	defined->fd = -1;
}

/* For example, "a53_pmu_3/a53_pc/k" becomes "a53_pmu_3/a53_pc,reads=1,tag=0x1234/k". */
char *reads_add_to_events(const struct defined_reads *defined, __u32 tag, const struct cpu_pmu *pmu,
			  const char *events)
{
	__autofree char *opening = text_of("%s/", basename(pmu->path));
	const char *terms, *end;
	size_t size;
	char *added;
	FILE *to = checked(open_memstream(&added, &size));

	while ((terms = strstr(events, opening))) {
		terms += strlen(opening);
		end = strchrnul(terms, '/');
		fprintf(to, "%.*s%sreads=%d,tag=%#x", (int)(end - events), events,
			end == terms ? "" : ",", defined->id, tag);
		events = end;
	}
	fputs(events, to);
	fclose(to);
	return checked(added);
}

__u32 reads_tag(const struct perf_event_attr *attr)
{
	if (attr->type < PERF_TYPE_MAX || !(attr->sample_type & PERF_SAMPLE_RAW))
		return 0;
	return attr->config2 >> 32;
}

bool reading_decode(struct reading *reading, const void *raw, size_t size)
{
	struct extpmu_a53_record *record = &reading->record;
	size_t words_size;

	if (size < sizeof(*record))
		return false;
	memcpy(record, raw, sizeof(*record));
	words_size = record->watch_count * sizeof(*reading->words);
	if (words_size > sizeof(reading->words) || record->name_length >= sizeof(reading->name) ||
	    sizeof(*record) + words_size + record->name_length > size)
		return false;

	raw += sizeof(*record);
	memcpy(reading->words, raw, words_size);
	memcpy(reading->name, raw + words_size, record->name_length);
	reading->name[record->name_length] = '\0';
	return true;
}
