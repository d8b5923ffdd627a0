/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_POLLER_H
#define EXTPMU_A53_POLLER_H

#include "batch.h"
#include "cadence.h"
#include "pmu.h"

#define A53_NO_CPU (-1)

/**
 * struct a53_poller - takes the samples of one event that has batches
 * @cpu: where that is started, or %A53_NO_CPU
 * @event: that event
 * @a53: its core
 * @reads: what it reads with each sample, or NULL
 * @ns_per_tick: of the system counter, as a fixed-point number
 * @cadence: when, by that counter
 * @pc: the last sample
 * @context: what a53_build_sample() made of it
 * @is_wanted: it passed the event's filters
 * @can_follow: the next sample need read only what can have changed since
 * @reads_every_word: it never may
 * @can_repeat_records: every sample has one, which changes only with the task or a watch
 * @thread: that of the last reading
 * @untold: the lost samples that no batch has told of yet
 * @told: those that @batch tells of
 * @batch_start_ns: when that was started, by the counter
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
	struct a53_pc pc;
	struct extpmu_sample context;
	bool is_wanted, can_follow, reads_every_word, can_repeat_records;
	u32 thread;
	u64 untold, told, batch_start_ns;
	struct a53_batch batch;
};

void a53_poller_init(struct a53_poller *poller, struct perf_event *event);
void a53_poller_start(struct a53_poller *poller);
void a53_poller_run(struct a53_poller *poller);
void a53_poller_take_overdue(struct a53_poller *poller);
void a53_poller_flush(struct a53_poller *poller);
void a53_poller_stop(struct a53_poller *poller);

#endif
