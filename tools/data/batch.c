// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include <extpmu/a53.h>

#include "data/batch.h"
#include "util/error.h"

#define NS_PER_SECOND	1000000000ULL
#define MIN_PERIOD_NS	1000
#define CONFIG2_READS	0xff

#define RECORD_ROOM ((EXTPMU_A53_FIELDS - EXTPMU_A53_FIELD_RECORD) * sizeof(__u32))

static bool samples_the_pc(const struct perf_event_attr *attr)
{
	return attr->type >= PERF_TYPE_MAX && attr->config == EXTPMU_A53_PC && attr->sample_period;
}

int batch_adjust_attr(struct perf_event_attr *attr)
{
	__u64 period = attr->sample_period;

	if (!samples_the_pc(attr))
		return 0;
	if (attr->freq)
		period = NS_PER_SECOND / attr->sample_freq;
	if (period >= EXTPMU_A53_TIMER_PERIOD)
		return 0;
	if (period < MIN_PERIOD_NS)
		return fail_usage("the PC can be sampled at up to 1 MHz: -F 1000000, or -c 1000");
	if (attr->sample_type & PERF_SAMPLE_READ)
		return fail_usage("samples can read their group (:S) only at up to 100 kHz");

	/* A frequency would be held to kernel.perf_event_max_sample_rate. */
	attr->freq = false;
	attr->sample_period = period;
	attr->config1 |= EXTPMU_A53_CONFIG1_BATCH;
	attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
	return 1;
}

bool is_batch_event(const struct perf_event_attr *attr)
{
	return attr->config1 & EXTPMU_A53_CONFIG1_BATCH && samples_the_pc(attr) &&
	       attr->sample_type & PERF_SAMPLE_RAW;
}

struct perf_event_attr batch_plain_attr(struct perf_event_attr attr)
{
	attr.config1 &= ~EXTPMU_A53_CONFIG1_BATCH;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	if (!(attr.config2 & CONFIG2_READS))
		attr.sample_type &= ~PERF_SAMPLE_RAW;
	/* perf asks for the link register along with -g, and gets none. */
	attr.sample_type &= ~PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 0;
	return attr;
}

static struct extpmu_a53_entry entry_at(const struct sample *sample, size_t index)
{
	struct extpmu_a53_entry entry;

	memcpy(&entry, sample->raw + sizeof(struct extpmu_a53_batch) + index * sizeof(entry),
	       sizeof(entry));
	return entry;
}

int batch_check(const struct sample *sample)
{
	struct extpmu_a53_batch batch;

	if (!is_batch_event(&sample->event->attr))
		return 0;
	if (sample->raw_size < sizeof(batch))
		return fail("a batch of samples is cut short");
	memcpy(&batch, sample->raw, sizeof(batch));
	if (batch.entry_count >
	    (sample->raw_size - sizeof(batch)) / sizeof(struct extpmu_a53_entry))
		return fail("a batch of samples is cut short");

	for (size_t i = 0; i < batch.entry_count; i++) {
		struct extpmu_a53_entry entry = entry_at(sample, i);

		if (entry.key >= EXTPMU_A53_SET_FIELD + EXTPMU_A53_FIELDS ||
		    (entry.key == EXTPMU_A53_SET_FIELD + EXTPMU_A53_FIELD_RECORD_SIZE &&
		     entry.value > RECORD_ROOM))
			return fail("a batch of samples has an impossible entry");
	}
	return 0;
}

static void apply_fields(struct sample *sample, const __u32 *fields)
{
	sample->pid = fields[EXTPMU_A53_FIELD_PID];
	sample->tid = fields[EXTPMU_A53_FIELD_TID];
	sample->kernel = fields[EXTPMU_A53_FIELD_KERNEL];
	sample->period = fields[EXTPMU_A53_FIELD_PERIOD];
	sample->lost = fields[EXTPMU_A53_FIELD_LOST];
	/* As the kernel pads raw data: to whole words, together with its size. */
	sample->raw_size = roundup(fields[EXTPMU_A53_FIELD_RECORD_SIZE] + sizeof(__u32),
				   sizeof(__u64)) - sizeof(__u32);
}

int batch_unpack(const struct sample *sample, sample_fn *take, void *context)
{
	/* The one beyond them is padding. */
	__u32 fields[EXTPMU_A53_FIELDS + 1];
	struct extpmu_a53_batch batch;
	struct sample one;
	int ret = 0;

	if (!is_batch_event(&sample->event->attr))
		return take(sample, context);

	memset(fields, 0, sizeof(fields));
	memcpy(&batch, sample->raw, sizeof(batch));
	memcpy(&one, sample, offsetof(struct sample, counts));
	one.group_size = 0;
	one.chain_depth = 0;
	one.raw = &fields[EXTPMU_A53_FIELD_RECORD];

	for (size_t i = 0; !ret && i < batch.entry_count; i++) {
		struct extpmu_a53_entry entry = entry_at(sample, i);

		if (entry.key >= EXTPMU_A53_SET_FIELD) {
			fields[entry.key - EXTPMU_A53_SET_FIELD] = entry.value;
			continue;
		}
		one.time = batch.time + entry.key;
		one.ip = (__u64)fields[EXTPMU_A53_FIELD_IP_HIGH] << 32 | entry.value;
		apply_fields(&one, fields);
		fields[EXTPMU_A53_FIELD_LOST] = 0;
		ret = take(&one, context);
	}
	return ret;
}

int sample_unpack(const struct sample_event *event, const void *record, sample_fn *take,
		  void *context)
{
	struct sample sample;

	return sample_decode(&sample, event, record) ?: batch_check(&sample) ?:
	       batch_unpack(&sample, take, context);
}
