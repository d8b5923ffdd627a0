// SPDX-License-Identifier: GPL-2.0
/* Batches of samples, and expanding a recording of them. */

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "check.h"
#include "data/batch.h"
#include "data/expand.h"
#include "data/walk.h"
#include "make.h"

#define MAX_ENTRIES	100
#define MAX_BATCHES	30
#define LOST_AT_THE_END	7

struct raw_batch {
	struct extpmu_a53_batch head;
	struct extpmu_a53_entry entries[MAX_ENTRIES];
	__u32 padding;
} __attribute__((__packed__));

/* What a recording holds, or should. */
static struct contents {
	struct seen {
		__u64 time, ip, period, watch;
		__u32 tid, kernel;
		/* Before it. */
		__u64 lost;
	} samples[MAX_BATCHES * MAX_ENTRIES + 1];
	size_t count, others;
} wanted, found;

static struct perf_event_attr pc_attr(__u64 frequency)
{
	return (struct perf_event_attr) {
		.type = PERF_TYPE_MAX + 1, .config = EXTPMU_A53_PC, .config2 = 1,
		.freq = true, .sample_freq = frequency, .sample_id_all = true,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	};
}

static void make_up_batch(struct raw_batch *batch, __u64 time)
{
	__u32 fields[EXTPMU_A53_FIELDS] = {};

	*batch = (struct raw_batch) { .head = { time, 2 + any_below(MAX_ENTRIES - 1) } };
	for (__u32 i = 0; i < batch->head.entry_count; i++) {
		__u32 field = any_below(EXTPMU_A53_FIELD_RECORD + 2), value = any_word();

		if (!i || field == EXTPMU_A53_FIELD_RECORD_SIZE)
			field = EXTPMU_A53_FIELD_RECORD_SIZE, value = 16 + any_below(200);
		if (field == EXTPMU_A53_FIELD_KERNEL || field == EXTPMU_A53_FIELD_LOST)
			value %= 2;
		if (!i || (i + 1 < batch->head.entry_count && any_below(2))) {
			batch->entries[i].key = EXTPMU_A53_SET_FIELD + field;
			batch->entries[i].value = value;
			fields[field] = value;
			continue;
		}
		batch->entries[i] = (struct extpmu_a53_entry) { i, value };
		wanted.samples[wanted.count++] = (struct seen) {
			time + i, (__u64)fields[EXTPMU_A53_FIELD_IP_HIGH] << 32 | value,
			fields[EXTPMU_A53_FIELD_PERIOD],
			(__u64)fields[EXTPMU_A53_FIELD_RECORD + 1] << 32 |
			fields[EXTPMU_A53_FIELD_RECORD],
			fields[EXTPMU_A53_FIELD_TID], fields[EXTPMU_A53_FIELD_KERNEL],
			fields[EXTPMU_A53_FIELD_LOST],
		};
		fields[EXTPMU_A53_FIELD_LOST] = 0;
	}
}

/* Batches, between the samples of another event, and then the total of lost samples. */
static void make_up_recording(void)
{
	struct sample_event events[2] = { { pc_attr(1000000) }, { pc_attr(1000) } };
	__u64 more = (any_below(2) ? PERF_SAMPLE_ID : PERF_SAMPLE_IDENTIFIER) |
		     (any_word() & (PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN));
	struct sample other = { .event = &events[1], .id = FIRST_ID + 1 };
	struct raw_batch batch;
	struct sample sample = {
		.event = events, .id = FIRST_ID, .raw = &batch, .raw_size = sizeof(batch),
	};
	__u64 lost = LOST_AT_THE_END;
	char *records, record[100];
	size_t size;
	FILE *to = open_memstream(&records, &size);

	memset(&wanted, 0, sizeof(wanted));
	CHECK_EQ(batch_adjust_attr(&events[0].attr), 1);
	events[0].attr.sample_type |= more;
	events[1].attr.sample_type |= more;
	for (int i = 1 + any_below(MAX_BATCHES); i--; wanted.others++) {
		make_up_batch(&batch, sample.time += 1000000);
		put_sample(to, &sample);
		put_sample(to, &other);
	}
	for (size_t i = 0; i < wanted.count; i++)
		lost += wanted.samples[i].lost;
	fwrite(record, sample_encode_loss(&sample, lost, record, sizeof(record)), 1, to);
	fclose(to);
	make_recording("perf.data", events, 2, records, size);
	free(records);
}

static int see_sample(const struct sample *sample, void *context)
{
	struct seen *seen = &found.samples[found.count];

	if (sample->id != FIRST_ID) {
		found.others++;
		return 0;
	}
	CHECK(sample->raw_size % 8 == 4);
	*seen = (struct seen) {
		sample->time, sample->ip, sample->period, 0, sample->tid, sample->kernel,
		seen->lost + sample->lost,
	};
	memcpy(&seen->watch, sample->raw, sizeof(seen->watch));
	found.count++;
	return 0;
}

static int see_loss(const void *record, void *context)
{
	struct {
		struct perf_event_header header;
		__u64 lost;
	} loss;

	memcpy(&loss, record, sizeof(loss));
	if (loss.header.type == PERF_RECORD_LOST_SAMPLES)
		found.samples[found.count].lost += loss.lost;
	return 0;
}

/* Return: the lost samples that its records give after the last sample. */
static __u64 check_recording(bool packed)
{
	struct data_file file;

	memset(&found, 0, sizeof(found));
	CHECK(!file_open(&file, "perf.data"));
	CHECK(file_has_batches(&file) == packed);
	CHECK(!file_walk(&file, &(struct visitor) { .record = see_loss, .sample = see_sample }));
	file_close(&file);
	CHECK(found.count == wanted.count && found.others == wanted.others);
	CHECK(!memcmp(found.samples, wanted.samples, wanted.count * sizeof(*wanted.samples)));
	return found.samples[found.count].lost;
}

static int expand(struct expansion *expansion)
{
	struct data_file file;
	int ret = file_open_to_edit(&file, "perf.data") ?: file_expand(&file, expansion);

	file_close(&file);
	CHECK(access("perf.data.unfinished", F_OK));
	return ret;
}

TEST(any_batches_give_the_same_samples_packed_and_expanded)
{
	struct expansion expansion;

	for (int i = cases(15); i--;) {
		make_up_recording();
		check_recording(true);
		write_text("perf.data.unfinished", "left by a run that was killed");
		CHECK(!expand(&expansion));
		CHECK_EQ(check_recording(false), LOST_AT_THE_END);
		CHECK_EQ(expansion.samples, wanted.count);
	}
}

TEST(a_full_disk_leaves_the_batches_as_they_were)
{
	struct rlimit limit = { .rlim_cur = 1000, .rlim_max = RLIM_INFINITY };
	struct expansion expansion;
	int ret;

	make_up_recording();
	signal(SIGXFSZ, SIG_IGN);
	CHECK(!setrlimit(RLIMIT_FSIZE, &limit));
	ret = expand(&expansion);
	limit.rlim_cur = RLIM_INFINITY;
	CHECK(!setrlimit(RLIMIT_FSIZE, &limit));
	CHECK_FAILS(ret, "too large");
	check_recording(true);
}

static int touch_all(const struct sample *sample, void *context)
{
	char record[1000];

	return sample_encode(sample, record, sizeof(record)) < 0;
}

TEST(a_damaged_batch_is_refused_or_harmless)
{
	struct sample_event event = { pc_attr(1000000) };
	struct raw_batch batch;
	struct sample sample = { .event = &event, .raw = &batch };
	int refused = 0, total = cases(3000);

	batch_adjust_attr(&event.attr);
	for (int i = total; i--;) {
		wanted.count = 0;
		make_up_batch(&batch, 0);
		((__u8 *)&batch)[any_below(sizeof(batch))] = any_word();
		sample.raw_size = any_below(8) ? sizeof(batch) : any_below(sizeof(batch));
		if (batch_check(&sample))
			refused++;
		else
			CHECK(!batch_unpack(&sample, touch_all, NULL));
	}
	CHECK(refused > total / 20 && refused < total / 2);
}

TEST(only_rates_beyond_the_timer_ask_for_batches)
{
	struct perf_event_attr attr = pc_attr(100000), before = attr;

	CHECK(!batch_adjust_attr(&attr) && !memcmp(&attr, &before, sizeof(attr)));
	attr = pc_attr(250000);
	CHECK(batch_adjust_attr(&attr) == 1 && !attr.freq && attr.sample_period == 4000);
	attr = pc_attr(1000000);
	attr.config = 0x11;
	CHECK_EQ(batch_adjust_attr(&attr), 0);
	attr = pc_attr(1000001);
	CHECK_FAILS(batch_adjust_attr(&attr), "up to 1 MHz");
	attr = pc_attr(1000000);
	attr.sample_type |= PERF_SAMPLE_READ;
	CHECK_FAILS(batch_adjust_attr(&attr), ":S");
}
