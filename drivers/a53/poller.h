/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_POLLER_H
#define EXTPMU_A53_POLLER_H

#include "batch.h"
#include "cadence.h"
#include "follow.h"
#include "pmu.h"
#include "steady.h"

#define A53_NO_CPU (-1)

/* How the next sample can be told from the last, without reading every word. */
enum a53_way { A53_BY_EDPCSR, A53_BY_PMPCSR, A53_BY_SLEEP, A53_NO_WAY };

/**
 * struct a53_poller - takes the samples of one event that has batches
 * @cpu: where that is started, or %A53_NO_CPU
 * @event: that event
 * @a53: its core
 * @reads: what it reads with each sample, or NULL
 * @ns_per_tick: of the system counter, as a fixed-point number
 * @cadence: when, by that counter
 * @trail: the last sample
 * @way: to the next one
 * @context: what a53_build_sample() made of the last one
 * @is_wanted: it passed the event's filters
 * @was_wanted: the same, before the last far step
 * @was_in_kernel: and whether that was in Linux's kernel
 * @reads_every_word: there never is a @way
 * @record_size: of the record in @batch, if that suits the task that @steady keeps; or 0
 * @untold: the lost samples that no batch has told of yet
 * @told: those that @batch tells of
 * @batch_start_ns: when that was started, by the counter
 * @steady: with @reads, the last reading
 * @batch: the samples that perf does not have yet
 *
 * Only @cpu changes any of it, with interrupts off.
 */
struct a53_poller {
	int cpu;
	struct perf_event *event;
	struct a53_pmu *a53;
	struct a53_reads *reads;
	u32 ns_per_tick;
	struct a53_cadence cadence;
	struct a53_trail trail;
	enum a53_way way;
	struct extpmu_sample context;
	bool is_wanted, was_wanted, was_in_kernel, reads_every_word;
	u32 record_size;
	u64 untold, told, batch_start_ns;
	struct a53_steady steady;
	struct a53_batch batch;
};

void a53_poller_init(struct a53_poller *poller, struct perf_event *event);
void a53_poller_start(struct a53_poller *poller);
void a53_poller_run(struct a53_poller *poller);
void a53_poller_take_overdue(struct a53_poller *poller);
void a53_poller_flush(struct a53_poller *poller);
void a53_poller_stop(struct a53_poller *poller);

#endif
