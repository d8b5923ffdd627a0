/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks and variables of a recording. */
#ifndef TOOLS_TASKS_RECORDED_H
#define TOOLS_TASKS_RECORDED_H

#include "data/file.h"
#include "tasks/findings.h"

struct recorded {
	struct plan plan;
	/* Concluded. They are empty, and have no plan, if nothing was read with the samples. */
	struct findings findings;
	/* Why what was read is of no use, or NULL. */
	char *obstacle;
};

/* @is_right_build is false if the core is known to have run other images. Close it in any case. */
int recorded_open(struct recorded *recorded, const struct data_file *file,
		  const struct imageset *images, bool is_right_build);
void recorded_close(struct recorded *recorded);

#endif
