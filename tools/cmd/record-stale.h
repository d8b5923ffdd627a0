/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping the names of a stale ELF file out of a recording. */
#ifndef TOOLS_CMD_RECORD_STALE_H
#define TOOLS_CMD_RECORD_STALE_H

#include "profile/census.h"

/* In each set of images here, bit N stands for image N. */

/* Exits if the core is running another build. Return: the images that were found to match. */
__u64 check_images_before(const struct imageset *images, const struct cpu_pmu *pmu);
/* Reports what memory shows of the images that have samples. Return: those that differ. */
__u64 check_images_after(const struct imageset *images, const struct cpu_pmu *pmu,
			 const struct census *census, __u64 matched_before);

#endif
