/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making room before the samples, with no second copy of the file. Padding is a record
 * that perf skips. It is added at the end, and then changes places with the records
 * before it, a few at a time: they are copied into it, where no reader looks, and one
 * write of eight bytes then turns the originals into the padding. So the file is a
 * whole recording between any two writes, and the work can be killed at any time.
 */
#ifndef TOOLS_DATA_PADDING_H
#define TOOLS_DATA_PADDING_H

#include "data/file.h"

/* The size that this type of record once had, and the most that any record can have. */
#define MIN_PADDING	80
#define MAX_PADDING	0xfff8

/* Turns whole records into padding. */
int padding_write(const struct data_file *file, struct file_section place);
/*
 * Finds or adds padding of at least @size bytes, and brings it to a place where perf
 * reads it before it acts on any sample.
 */
int padding_provide(struct data_file *file, size_t size, struct file_section *padding);

#endif
