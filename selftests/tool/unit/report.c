// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <sys/wait.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "check.h"
#include "cmd/passes.h"
#include "firmware/keep.h"
#include "make.h"
#include "pmu/cpu.h"
#include "profile/annotate.h"
#include "report.h"
#include "util/text.h"

#define MAX_WORDS	16
#define OWN_TID		EXTPMU_A53_TID(3, EXTPMU_A53_THREAD_FIRST_TASK)
#define SWITCH_TID	EXTPMU_A53_TID(3, EXTPMU_A53_THREAD_SWITCHING)
#define OTHER_TID	(OWN_TID + 1)

static const char letters[] = ".wsc";
static const struct function functions[] = {
	{ LINK_ADDRESS, LINK_ADDRESS + 16, "idle" },
	{ LINK_ADDRESS + 16, LINK_ADDRESS + 32, "work" },
	{ LINK_ADDRESS + 32, LINK_ADDRESS + 48, "\033[2Jslow" },
	{ LINK_ADDRESS + 48, LINK_ADDRESS + 64, "work.cold" },
	{}
};

#define SKETCH_ATTR \
	.type = PERF_TYPE_MAX, .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID, \
	.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
		       PERF_SAMPLE_TIME | PERF_SAMPLE_READ

static const struct sample_event events[] = {
	{ .attr = { SKETCH_ATTR, .config = EXTPMU_A53_PC } },
	{ .attr = { SKETCH_ATTR, .config = 8 } },
};

static const struct sample_event stack_event = {
	.attr = {
		.type = PERF_TYPE_MAX, .config = EXTPMU_A53_PC,
		.config1 = EXTPMU_A53_CONFIG1_STACKS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW,
	},
};

static __u64 address_of(char letter)
{
	if (letter == 'z' || letter == '?')
		return letter == 'z' ? cpu_asleep_ip() : CHAIN_CUT_IP;
	return functions[strchr(letters, tolower(letter)) - letters].start;
}

static void put_letter(FILE *to, char letter, __u64 time, __u64 count)
{
	put_sample(to, &(struct sample) {
		.event = events, .id = FIRST_ID, .time = time,
		.pid = cpu_firmware_pid(3), .ip = address_of(letter == '-' ? 'w' : letter),
		.tid = letter == '-' ? SWITCH_TID : isupper(letter) ? OTHER_TID : OWN_TID,
		.group_size = 2, .counts = { { FIRST_ID, time }, { FIRST_ID + 1, count } },
	});
}

static void add_names(void)
{
	struct thread *list[] = {
		&(struct thread) { .tid = OWN_TID, .name = "own" },
		&(struct thread) { .tid = OTHER_TID, .name = "other" },
		&(struct thread) { .tid = SWITCH_TID, .name = "[switching]" },
	};
	struct imageset images = {};
	struct data_file file;

	make_elf("firmware.elf", functions);
	CHECK(!imageset_add(&images, "firmware.elf", 0) && !imageset_keep(&images, "."));
	CHECK(!file_open_to_edit(&file, "perf.data"));
	CHECK(!annotate_recording(&file, &images, 0, cpu_firmware_pid(3),
				  &(struct threads) { .list = list, .count = ARRAY_SIZE(list) }));
	file_close(&file);
	imageset_close(&images);
}

void record_sketch(const char *sketch)
{
	__autofree char *records = NULL;
	size_t size;
	FILE *to = open_memstream(&records, &size);
	__u64 count = 1ULL << 40;

	for (size_t i = strlen(sketch); i--; count -= tolower(sketch[i]) == 's' ? 1000 : 0)
		if (sketch[i] != ' ')
			put_letter(to, sketch[i], i * SKETCH_PERIOD_NS, count);
	fclose(to);
	make_recording("perf.data", events, ARRAY_SIZE(events), records, size);
	add_names();
}

void record_stacks(const char *sketch)
{
	struct sample sample = {
		.event = &stack_event, .pid = cpu_firmware_pid(3), .tid = OWN_TID,
	};
	__autofree char *records = NULL;
	size_t size;
	FILE *to = open_memstream(&records, &size);

	for (char *rest = strdupa(sketch); rest; sample.time += SKETCH_PERIOD_NS) {
		const char *word = strsep(&rest, " ");

		sample.chain_depth = strlen(word);
		for (size_t i = 0; i < sample.chain_depth; i++)
			sample.chain[i] = address_of(word[sample.chain_depth - 1 - i]);
		sample.ip = sample.chain[0];
		put_sample(to, &sample);
	}
	fclose(to);
	make_recording("perf.data", &stack_event, 1, records, size);
	add_names();
}

static const char *checked_output(int how, int status)
{
	static char *text;

	free(text);
	text = read_file("report", NULL);
	if (how != W_EXITCODE(status, 0))
		printf("# %s\n", text);
	CHECK_EQ(how, W_EXITCODE(status, 0));
	return text;
}

const char *report_of(int (*command)(int argc, char **argv), const char *line, int status)
{
	char *words[MAX_WORDS] = { "command" };
	int how, count = 1;

	if (!fork()) {
		CHECK(freopen("report", "w", stdout));
		dup2(STDOUT_FILENO, STDERR_FILENO);
		for (char *rest = strdupa(line); rest;)
			words[count++] = strsep(&rest, " ");
		exit(command(count, words));
	}
	wait(&how);
	return checked_output(how, status);
}

const char *report_passes(int status)
{
	return report_of(passes_main, "--idle idle", status);
}

const char *output_of(const char *command)
{
	__autofree char *line = text_of("(%s) >output 2>&1; s=$?; mv output report; exit $s",
					command);

	return checked_output(system(line), 0);
}
