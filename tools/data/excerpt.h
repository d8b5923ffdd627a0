/* SPDX-License-Identifier: GPL-2.0 */
/* Making a whole recording of the end of a run's records. */
#ifndef TOOLS_DATA_EXCERPT_H
#define TOOLS_DATA_EXCERPT_H

#include "data/recent.h"
#include "data/writer.h"

/*
 * Writes the samples from @start on, with the records that name them. The counts that the
 * samples have read then start from 0 there. Return: an error, or 0 and the time of the first
 * sample in *@first.
 */
int excerpt_write(struct writer *writer, const struct recent *recent, __u64 start, __u64 *first);

#endif
