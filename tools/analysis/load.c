// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/load.h"
#include "util/alloc.h"

#define MIN_SAMPLES		100
#define MAX_UNKNOWN_SHARE	0.01

static int by_name(const void *a, const void *b)
{
	const struct task_share *first = a, *second = b;

	return strcmp(first->name, second->name);
}

static int by_size(const void *a, const void *b)
{
	const struct task_share *first = a, *second = b;

	return COMPARE(second->samples, first->samples) ?: by_name(a, b);
}

void load_merge_shares(struct load *load)
{
	struct task_share *shares = load->shares;
	size_t count = 0;

	qsort(shares, load->share_count, sizeof(*shares), by_name);
	for (size_t i = 0; i < load->share_count; i++) {
		if (count && !by_name(&shares[count - 1], &shares[i]))
			shares[count - 1].samples += shares[i].samples;
		else
			shares[count++] = shares[i];
	}
	load->share_count = count;
	qsort(shares, count, sizeof(*shares), by_size);
}

/* A core with no idle sample is fully loaded only if one would have been recognised. */
static bool would_know_idle(const struct findings *findings)
{
	const struct plan *plan = findings->plan;

	if (!plan->rtos.type->idle_name)
		return findings->has_names || plan->rtos.idle_code.count;
	return findings->has_names &&
	       (plan_observes(plan, RTOS_IDLE, plan->view) || plan->rtos.idle_code.count);
}

const char *load_needs_samples(__u64 samples)
{
	if (samples < MIN_SAMPLES)
		return "the core gave too few samples; measure for at least 25 ms while it runs";
	return NULL;
}

static const char *why_no_load(const struct findings *findings, __u64 samples, __u64 unknown)
{
	if (samples < MIN_SAMPLES)
		return load_needs_samples(samples);
	if (!findings->has_tasks)
		return "the tasks are unknown";
	if (unknown > samples * MAX_UNKNOWN_SHARE)
		return "too many samples have no known task";
	if (!threads_witness(&findings->threads).idle_thread && !would_know_idle(findings))
		return "nothing shows which task is the idle one";
	return NULL;
}

void load_update(struct load *load, const struct findings *findings)
{
	const struct threads *threads = &findings->threads;
	__u64 idle = 0, unknown = 0;

	load->shares = checked(reallocarray(load->shares, threads->count + 1,
					    sizeof(*load->shares)));
	load->share_count = 0;
	load->samples = 0;
	for (size_t i = 0; i < threads->count; i++) {
		const struct thread *thread = threads->list[i];
		__u64 samples;

		if (i == load->thread_count)
			load->counted = grow_array(load->counted, load->thread_count++,
						   sizeof(*load->counted));
		samples = thread->samples - load->counted[i];
		load->counted[i] = thread->samples;
		load->samples += samples;
		idle += thread->is_idle ? samples : 0;
		unknown += thread->is_unknown ? samples : 0;
		if (samples)
			load->shares[load->share_count++] =
				(struct task_share) { thread->name, samples };
	}

	load->reason = why_no_load(findings, load->samples, unknown);
	load->percent = load->reason ? NAN : 100.0 * (load->samples - idle) / load->samples;
	if (!findings->has_tasks || load->samples < MIN_SAMPLES)
		load->share_count = 0;
	load_merge_shares(load);
}

void load_free(struct load *load)
{
	free(load->shares);
	free(load->counted);
	*load = (struct load) {};
}
