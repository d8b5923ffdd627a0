// SPDX-License-Identifier: GPL-2.0
/*
 * usage: sample-probes RECORDING [PROBES OFFSET]...
 *
 * Makes up a recording of an arm64 board, with a sample of each probe, 10 us apart. For
 * each, it prints the sample's address, the link address and the truth.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include <extpmu/a53.h>

#include "probe.h"

#define FIRMWARE_PID	5000003
#define PERIOD_NS	10000
#define FEATURE_ARCH	6

struct section {
	__u64 offset, size;
};

static struct {
	struct {
		char magic[8];
		__u64 size, event_size;
		struct section events, data, unused;
		__u64 features[4];
	} header;
	struct {
		struct perf_event_attr attr;
		struct section ids;
	} event;
} head = {
	.header = {
		"PERFILE2", sizeof(head.header), sizeof(head.event),
		{ sizeof(head.header), sizeof(head.event) }, { sizeof(head) },
		.features = { 1 << FEATURE_ARCH },
	},
	.event.attr = {
		.type = PERF_TYPE_MAX, .size = sizeof(head.event.attr), .config = EXTPMU_A53_PC,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	},
};

static void add_samples(FILE *to, const char *path, __u64 offset)
{
	static struct {
		struct perf_event_header header;
		__u64 ip;
		__u32 pid, tid;
		__u64 time;
	} sample = {
		{ PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample) },
		.pid = FIRMWARE_PID, .tid = FIRMWARE_PID,
	};
	FILE *from = fopen(path, "r");
	struct probe probe;

	if (!from)
		err(1, "%s", path);
	while (fread(&probe, sizeof(probe), 1, from)) {
		sample.ip = probe.address + probe.moved + offset;
		sample.time += PERIOD_NS;
		fwrite(&sample, sizeof(sample), 1, to);
		head.header.data.size += sizeof(sample);
		printf("%llx %llx %s\n", sample.ip, probe.address, probe.truth);
	}
	fclose(from);
}

int main(int argc, char **argv)
{
	struct {
		struct section place;
		__u32 length;
		char name[12];
	} arch = { .length = sizeof(arch.name), .name = "aarch64" };
	FILE *to = fopen(argv[1], "w");

	if (!to)
		err(1, "%s", argv[1]);
	fseek(to, sizeof(head), SEEK_SET);
	for (int i = 2; i + 1 < argc; i += 2)
		add_samples(to, argv[i], strtoull(argv[i + 1], NULL, 0));
	arch.place.offset = ftell(to) + sizeof(arch.place);
	arch.place.size = sizeof(arch) - sizeof(arch.place);
	fwrite(&arch, sizeof(arch), 1, to);
	rewind(to);
	fwrite(&head, sizeof(head), 1, to);
	return fclose(to);
}
