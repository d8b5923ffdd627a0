/* SPDX-License-Identifier: GPL-2.0 */
/* Turning a recording of batches into an ordinary one, with a record for each sample. */
#ifndef TOOLS_DATA_EXPAND_H
#define TOOLS_DATA_EXPAND_H

#include "data/file.h"

/* What the batches held. */
struct expansion {
	__u64 samples, lost, gaps, longest_gap_ns;
	/* The sum of the samples' periods, and the period that was asked for. */
	__u64 sampled_ns, wanted_period_ns;
};

bool file_has_batches(const struct data_file *file);
/* A failure or a kill loses nothing. Afterwards, @file is good only for file_close(). */
int file_expand(const struct data_file *file, struct expansion *found);

#endif
