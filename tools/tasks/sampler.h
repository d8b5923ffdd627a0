/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling a core with a plan's reads, with no perf and no file. */
#ifndef TOOLS_TASKS_SAMPLER_H
#define TOOLS_TASKS_SAMPLER_H

#include "data/ring.h"
#include "pmu/reads.h"

/* The buffer lasts for about a second. */
#define SAMPLER_PERIOD_NS 250000
/* Linux's names must be looked up soon, because its processes come and go. */
#define SAMPLER_LINUX_POLL_NS 10000000

struct sampler {
	/* private: */
	struct sample_event event;
	struct ring ring;
};

/* It starts disabled, and uses CLOCK_MONOTONIC. After a failure there is nothing to close. */
int sampler_open(struct sampler *sampler, const struct cpu_pmu *pmu,
		 const struct extpmu_a53_reads *reads);
int sampler_open_at(struct sampler *sampler, const struct cpu_pmu *pmu,
		    const struct extpmu_a53_reads *reads, __u64 period_ns);
/* The same with any terms of the PC event. */
int sampler_open_with(struct sampler *sampler, const struct cpu_pmu *pmu, const char *more_terms,
		      __u64 period_ns);
void sampler_enable(struct sampler *sampler, bool enable);
int sampler_drain(struct sampler *sampler, sample_fn *take, void *context);
/* Return: how many samples have been missed so far, by the driver or for want of room. */
__u64 sampler_lost(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

#endif
