/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Giving a recording new records. They go into a new file beside the old one, which it
 * replaces only once it is whole. So a full disk or a kill loses nothing.
 */
#ifndef TOOLS_DATA_REMAKE_H
#define TOOLS_DATA_REMAKE_H

#include <stdint.h>

#include "data/file.h"

#define REMAKE_ROOM UINT16_MAX

struct remake {
	/* A copy of the old file's events. The new file gets their attributes as they end up. */
	struct sample_event *events;

	/* private: */
	const struct data_file *from;
	struct data_file to;
	char *old_path, *new_path, *buffer;
	size_t buffered;
};

/* Call remake_end() even if this fails. */
int remake_start(struct remake *remake, const struct data_file *file);
/* Return: where to put the next record. There are REMAKE_ROOM bytes. */
void *remake_place(const struct remake *remake);
/* Keeps the @size bytes there. A negative size is an error, and is returned. */
int remake_keep(struct remake *remake, int size);
int remake_copy_record(struct remake *remake, const void *record);
/*
 * Replaces the old file, unless there was an @error. Afterwards its struct data_file is good
 * only for file_close(). Return: @error, or one of its own.
 */
int remake_end(struct remake *remake, int error);

#endif
