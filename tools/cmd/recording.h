/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of extpmu record share. */
#ifndef TOOLS_CMD_RECORDING_H
#define TOOLS_CMD_RECORDING_H

#include "cmd/record-options.h"
#include "firmware/imageset.h"

struct recording {
	struct record_options options;
	/* The whole command line. */
	char **argv;
	/* That of the output. */
	const char *folder;
	struct imageset images;
	const struct cpu_pmu *pmu;
	/* What check_images_before() returned. */
	__u64 matched_before;

	/* For --tasks and --watch. Without them, the tag is 0. */
	struct plan plan;
	struct extpmu_a53_reads layout;
	struct defined_reads reads;
	__u32 tag;
};

#endif
