// SPDX-License-Identifier: GPL-2.0
/*
 * perf names a sample only through a mapping in its process. No real process
 * could map firmware at 0 or at a kernel address, so the records are made up.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "data/file.h"

/* Record types that perf defines, not the kernel. */
#define RECORD_COMPRESSED	81
#define RECORD_COMPRESSED2	83

#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static size_t feature_count(const struct file_header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		count += __builtin_popcountll(header->features[i]);
	return count;
}

bool recording_open(struct recording *recording, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const struct file_header *header;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || status.st_size < (off_t)sizeof(*header))
		return false;
	header = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (header == MAP_FAILED)
		return false;

	*recording = (struct recording) {
		.path = path,
		.bytes = (const char *)header,
		.size = status.st_size,
		.mode = status.st_mode & ACCESSPERMS,
		.header = header,
		.attr = (const void *)((const char *)header + header->attrs.offset),
	};
	/* perf fills in the size last. */
	return !memcmp(header->magic, "PERFILE2", sizeof(header->magic)) && header->data.size &&
	       header->attrs.offset + header->attrs.size <= recording->size &&
	       header->data.offset + header->data.size +
	       feature_count(header) * sizeof(struct file_section) <= recording->size;
}

struct sample_census recording_census(const struct recording *recording,
				      const struct firmware *firmware, __u32 pid)
{
	const char *next = recording->bytes + recording->header->data.offset;
	const char *end = next + recording->header->data.size;
	size_t skip = sizeof(struct perf_event_header);
	struct sample_census census = { .complete = true };
	struct perf_event_header record;
	struct {
		__u64 ip;
		__u32 pid, tid;
	} sample;

	if (recording->attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		skip += sizeof(__u64);

	for (; next + sizeof(record) <= end; next += record.size) {
		memcpy(&record, next, sizeof(record));
		if (record.size < sizeof(record) || record.size > end - next)
			break;
		if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
			census.complete = false;
		if (record.type != PERF_RECORD_SAMPLE || record.size < skip + sizeof(sample))
			continue;
		memcpy(&sample, next + skip, sizeof(sample));
		if (sample.pid == pid && sample.ip != ASLEEP_IP) {
			census.total++;
			census.in_functions += !!firmware_function_at(firmware, sample.ip);
		}
	}
	return census;
}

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
	} mapping = { pid, pid, ASLEEP_IP, 1, 0 };

	write_record(to, attr, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &mapping, sizeof(mapping),
		     "[asleep]");
}

static void write_process(FILE *to, const struct perf_event_attr *attr,
			  const struct firmware *firmware, __u32 pid)
{
	const __u32 thread[2] = { pid, pid };
	char comm[16];

	snprintf(comm, sizeof(comm), "%s", basename(firmware->path));
	write_record(to, attr, PERF_RECORD_COMM, 0, thread, sizeof(thread), comm);

	for (size_t i = 0; i < firmware->code_segments; i++) {
		const GElf_Phdr *segment = &firmware->code[i];
		struct {
			__u32 pid, tid;
			__u64 address, size, offset;
			__u8 build_id_size, reserved[3], build_id[MAX_BUILD_ID];
			__u32 protection, flags;
		} mapping = {
			.pid = pid, .tid = pid,
			.address = segment->p_vaddr, .size = segment->p_filesz,
			.offset = segment->p_offset, .build_id_size = firmware->build_id_size,
			.protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
		};

		memcpy(mapping.build_id, firmware->build_id, firmware->build_id_size);
		write_record(to, attr, PERF_RECORD_MMAP2,
			     PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
			     &mapping, sizeof(mapping), firmware->kept_as);
	}
	write_sleep(to, attr, pid);
}

/*
 * perf refuses attributes longer than its own, so a workstation's 6.1 could not
 * read a board's 6.12. Cut them to 6.1's size if that drops only zeros.
 */
static void shorten_attrs(FILE *to, const struct recording *recording, struct file_header *header)
{
	const __u32 short_size = PERF_ATTR_SIZE_VER7, size = recording->attr->size;
	const char *first = (const char *)recording->attr, *end = first + header->attrs.size;

	if (size <= short_size || header->attr_size != size + sizeof(struct file_section))
		return;
	for (const char *attr = first; attr < end; attr += header->attr_size)
		for (size_t i = short_size; i < size; i++)
			if (attr[i])
				return;

	fseeko(to, header->attrs.offset, SEEK_SET);
	for (const char *attr = first; attr < end; attr += header->attr_size) {
		struct perf_event_attr copy;

		memcpy(&copy, attr, short_size);
		copy.size = short_size;
		fwrite(&copy, short_size, 1, to);
		fwrite(attr + size, sizeof(struct file_section), 1, to);
	}
	header->attrs.size = ftello(to) - header->attrs.offset;
	header->attr_size = short_size + sizeof(struct file_section);
}

/* A table of the feature sections follows the data, and they follow the table. */
static void write_recording(FILE *to, const struct recording *recording,
			    const struct firmware *firmware, __u32 pid)
{
	struct file_header header = *recording->header;
	size_t rest = header.data.offset + header.data.size, added;

	fwrite(recording->bytes, header.data.offset, 1, to);
	write_process(to, recording->attr, firmware, pid);
	added = ftello(to) - header.data.offset;
	fwrite(recording->bytes + header.data.offset, header.data.size, 1, to);

	for (size_t i = 0; i < feature_count(&header); i++) {
		struct file_section feature;

		memcpy(&feature, recording->bytes + rest, sizeof(feature));
		feature.offset += added;
		fwrite(&feature, sizeof(feature), 1, to);
		rest += sizeof(feature);
	}
	fwrite(recording->bytes + rest, recording->size - rest, 1, to);

	header.data.size += added;
	shorten_attrs(to, recording, &header);
	fseeko(to, 0, SEEK_SET);
	fwrite(&header, sizeof(header), 1, to);
}

void recording_add_firmware(const struct recording *recording, const struct firmware *firmware,
			    __u32 pid)
{
	char *temporary = text_of("%s.XXXXXX", recording->path);
	FILE *to = fdopen(mkstemp(temporary), "w");
	int error;

	if (to) {
		write_recording(to, recording, firmware, pid);
		if (!fchmod(fileno(to), recording->mode) && !ferror(to) && !fclose(to) &&
		    !rename(temporary, recording->path)) {
			free(temporary);
			return;
		}
	}

	error = errno;
	unlink(temporary);
	errx(1, "cannot add the symbols to %s: %s; its samples are intact, as plain addresses",
	     recording->path, strerror(error));
}
