/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a new perf.data file, which perf 6.1 and later read. Until it is finished, it
 * is like one that perf is still writing, so data/rescue.h can save what has been flushed.
 */
#ifndef TOOLS_DATA_WRITER_H
#define TOOLS_DATA_WRITER_H

#include <zstd.h>

#include "data/file.h"

struct written_event {
	struct sample_event event;
	/* What its samples carry, as PERF_EVENT_IOC_ID gives it. */
	__u64 id;
	/* The name of its PMU. */
	const char *pmu;
	/* For the leader of a group: how many events the group has, from this one on. Else 0. */
	size_t group_size;
};

/* Return: the number of the event whose sample the record is. */
size_t written_event_of(const struct written_event *events, size_t count, const void *record);

struct writer {
	/* So far, it has this many bytes on the disk. */
	__u64 size;
	/* After a write has failed, a rescue keeps more than writer_finish() would. */
	bool has_failed;
	const struct written_event *events;
	size_t event_count;

	/* private: */
	struct data_file file;
	char *buffer;
	size_t buffered;
	ZSTD_CStream *stream;
	bool has_round;
};

/*
 * As with perf, a recording that is there becomes PATH.old. The @events must last until the
 * writer is closed. @compression is zstd's level, or 0. Close the writer even after a failure.
 */
int writer_open(struct writer *writer, const char *path, const struct written_event *events,
		size_t count, int compression);
/* A record_fn, whose context is the writer. */
int writer_add(const struct perf_event_header *record, void *context);
/*
 * Promises that no record after the next such call is older than one before this call.
 * perf can then sort the records without holding all of them. It also flushes.
 */
int writer_end_round(struct writer *writer);
/* @argv is the command line to show as the recording's origin, and ends in NULL. */
int writer_finish(struct writer *writer, char * const *argv);
void writer_close(struct writer *writer);

#endif
