/* SPDX-License-Identifier: GPL-2.0 */
/* How well the images fit the samples of a recording. */
#ifndef TOOLS_PROFILE_CENSUS_H
#define TOOLS_PROFILE_CENSUS_H

#include "data/file.h"
#include "firmware/imageset.h"

struct census {
	/* The samples of the firmware's process, but for those of a sleeping core. */
	size_t total, in_functions;
};

int census_take(struct census *census, const struct data_file *file,
		const struct imageset *images, __u32 pid);

#endif
