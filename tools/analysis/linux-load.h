/* SPDX-License-Identifier: GPL-2.0 */
/* From the samples of a core that Linux runs to its load, and to each thread's share. */
#ifndef TOOLS_ANALYSIS_LINUX_LOAD_H
#define TOOLS_ANALYSIS_LINUX_LOAD_H

#include "analysis/load.h"

/* It starts zeroed, but for @with_ids. */
struct linux_load {
	/* Whether to tell threads of one name apart, as in "poller (123)". */
	bool with_ids;
	/* linux_load_conclude() sets it. */
	struct load load;

	/* private: */
	void *threads;
	__u64 idle;
};

/* @thread is the name of the sample's thread, which is safe to print, or NULL. */
void linux_load_add(struct linux_load *tally, const struct sample *sample, const char *thread);
void linux_load_conclude(struct linux_load *tally);
/* Frees all that it has, which leaves it ready for the next interval. */
void linux_load_clear(struct linux_load *tally);

#endif
