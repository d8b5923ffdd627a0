/* SPDX-License-Identifier: GPL-2.0 */
/* All that extpmu passes has found. */
#ifndef TOOLS_CMD_PASSES_REPORT_H
#define TOOLS_CMD_PASSES_REPORT_H

#include "analysis/breakdown.h"
#include "analysis/timing.h"
#include "analysis/verdict.h"
#include "cmd/passes-options.h"

struct gate {
	const char *option;
	/* 0 if the option was not given. */
	__u64 limit_ns;
	struct verdict verdict;
};

enum { LENGTH_GATE, LATENESS_GATE, GATES };

struct passes_report {
	struct passes_options options;
	struct profile profile;
	struct choice choice;
	/* Samples that were left out because their call chains are cut, or they have no name. */
	size_t cut_samples, nameless_samples;
	/* The thread of the last sample in a pass. */
	__u32 last_tid;

	struct passes passes;
	/* False unless there were samples both inside and outside. */
	bool has_passes;
	struct timing timing;
	/* Only with --period. */
	struct lateness lateness;
	struct breakdown breakdown;
	struct gate gates[GATES];
};

#endif
