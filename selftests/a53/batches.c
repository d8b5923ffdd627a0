// SPDX-License-Identifier: GPL-2.0
/* A decoder that owes nothing to the tool's. */

#include <err.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "batches.h"

#define FIRST_WATCH (EXTPMU_A53_FIELD_RECORD + sizeof(struct extpmu_a53_record) / sizeof(__u32))

static struct batches all;

struct perf_event_attr batch_attr(const char *pmu, __u64 period)
{
	struct perf_event_attr attr = sampling_attr(pmu, "event=0x1000,batch=1", period);

	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	return attr;
}

static void add_sample(__u64 time, __u32 low, const __u32 *fields)
{
	struct unpacked *sample = &all.samples[all.count++];
	struct extpmu_a53_record record;

	memcpy(&record, fields + EXTPMU_A53_FIELD_RECORD, sizeof(record));
	if (all.count > sizeof(all.samples) / sizeof(*sample))
		errx(1, "too many samples");
	*sample = (struct unpacked) {
		time, (__u64)fields[EXTPMU_A53_FIELD_IP_HIGH] << 32 | low,
		fields[EXTPMU_A53_FIELD_PID], fields[EXTPMU_A53_FIELD_TID],
		fields[EXTPMU_A53_FIELD_KERNEL], fields[EXTPMU_A53_FIELD_PERIOD],
		fields[EXTPMU_A53_FIELD_LOST], fields[FIRST_WATCH + 2 * (record.watch_count - 1)],
		fields[EXTPMU_A53_FIELD_RECORD_SIZE],
	};
	all.lost += sample->lost;
	all.sampled_ns += sample->period;
	all.lost_ns += (__u64)sample->lost * sample->period;
	if (all.count == 1)
		return;
	if (time <= sample[-1].time)
		errx(1, "a sample at %llu follows one at %llu", time, sample[-1].time);
	all.longest_ns = MAX(all.longest_ns, time - sample[-1].time);
}

static void unpack(const char *raw)
{
	const struct extpmu_a53_entry *entry = (const void *)raw + sizeof(struct extpmu_a53_batch);
	__u32 fields[EXTPMU_A53_FIELDS] = {};
	unsigned int before = all.count;
	struct extpmu_a53_batch batch;

	memcpy(&batch, raw, sizeof(batch));
	for (; batch.entry_count--; entry++) {
		if (entry->key & EXTPMU_A53_SET_FIELD) {
			fields[entry->key - EXTPMU_A53_SET_FIELD] = entry->value;
		} else {
			add_sample(batch.time + entry->key, entry->value, fields);
			fields[EXTPMU_A53_FIELD_LOST] = 0;
		}
	}
	if (all.count - before != batch.sample_count)
		errx(1, "a batch does not have its %u samples", batch.sample_count);
}

const struct batches *unpack_batches(struct ring *ring)
{
	const struct sample *sample;

	memset(&all, 0, offsetof(struct batches, samples));
	while ((sample = ring_next(ring)))
		unpack((const char *)(sample + 1) + sizeof(__u32));
	return &all;
}

const struct batches *sample_for(struct sampler *sampler, unsigned int ms)
{
	event_enable(sampler->fd);
	sleep_ms(ms);
	event_disable(sampler->fd);
	return unpack_batches(&sampler->ring);
}
