/* SPDX-License-Identifier: GPL-2.0 */
/* How well the images fit a core's samples, and which of their functions the core has run. */
#ifndef TOOLS_PROFILE_CENSUS_H
#define TOOLS_PROFILE_CENSUS_H

#include "data/file.h"
#include "firmware/compare.h"
#include "firmware/imageset.h"
#include "pmu/cpu.h"

/* So many of the last samples count as "just now". */
#define CENSUS_LATEST 16

struct census {
	/* The firmware's process, or 0 if any core would do and none has samples. */
	__u32 pid;
	/* Whether it has any sample, and whether the firmware of another core has. */
	bool has_samples, has_other_cores;
	/* Every sample, also of Linux and of other cores. */
	size_t of_any_kind;
	/* These leave out the samples of a sleeping core. */
	size_t total, in_functions;
	/* One address that is in no function. */
	__u64 stray;
	/* For each function of the imageset. The caller frees it, even after a failure. */
	enum sampled *sampled;

	/* private: */
	const struct imageset *images;
	size_t latest[CENSUS_LATEST];
};

/* For samples from any source. census_add() is a sample_fn, whose context is the census. */
void census_start(struct census *census, const struct imageset *images, int core);
int census_add(const struct sample *sample, void *context);
void census_finish(struct census *census);

/* For ANY_CORE, takes the first core whose firmware has a sample. */
int census_take(struct census *census, const struct data_file *file,
		const struct imageset *images, int core);
/* Samples the core for a few milliseconds. If it cannot, the census is empty. */
void census_take_now(struct census *census, const struct cpu_pmu *pmu,
		     const struct imageset *images);

#endif
