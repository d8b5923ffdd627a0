/* SPDX-License-Identifier: GPL-2.0 */
/* Above 100 kHz, the driver packs many PC samples into the raw data of one. */
#ifndef TOOLS_DATA_BATCH_H
#define TOOLS_DATA_BATCH_H

#include "data/sample.h"

/* Half a second at 1 MHz. */
#define BATCH_RING_SIZE (4 << 20)

/*
 * Has an event of a watched core ask for batches, if it samples the PC too often for a timer.
 * Return: 1 if it does so now, 0 if @attr is unchanged, or an error.
 */
int batch_adjust_attr(struct perf_event_attr *attr);
bool is_batch_event(const struct perf_event_attr *attr);
/* Return: the event as it would be if it had written each sample by itself. */
struct perf_event_attr batch_plain_attr(struct perf_event_attr attr);

/* Return: an error if @sample holds a batch, and that is damaged. */
int batch_check(const struct sample *sample);
/* Hands over the samples in @sample, or else that itself. Check it first. */
int batch_unpack(const struct sample *sample, sample_fn *take, void *context);
/* Decodes, checks and unpacks a record of a sample. */
int sample_unpack(const struct sample_event *event, const void *record, sample_fn *take,
		  void *context);

#endif
