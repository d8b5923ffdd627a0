// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/record-perf.h"
#include "util/spawn.h"
#include "util/text.h"

static char *aim_events(const struct recording *recording, const char *events)
{
	char *aimed = cpu_pmu_aim_events(recording->pmu, events);

	if (!recording->tag)
		return aimed;
	return reads_add_to_events(&recording->reads, recording->tag, recording->pmu, aimed);
}

static void add_arguments(struct perf_run *perf, const struct recording *recording)
{
	const struct record_options *options = &recording->options;
	const struct cpu_pmu *pmu = recording->pmu;
	/* Linux's own tasks would only slow the start and fill the file. */
	static char * const firmware_only[] = {
		"--synth=no", "--no-buildid", "--no-bpf-event", NULL
	};
	bool may_sample_linux = pmu->runs_linux;

	perf_add_all(perf, (char *[]) { "record", "-a", "-o", (char *)options->output, NULL });
	if (!options->has_events && !pmu->runs_linux)
		perf_add_all(perf, firmware_only);
	if (recording->tag)
		perf_add(perf, "--raw-samples");
	if (!options->has_events) {
		perf_add(perf, "-e");
		perf_add(perf, aim_events(recording, text_of("%spc", pmu->prefix)));
	}
	for (size_t i = 0; i < options->count; i++) {
		const char *text = options->arguments[i].text;
		bool is_events = options->arguments[i].is_events;

		perf_add(perf, is_events ? aim_events(recording, text) : text);
		may_sample_linux |= is_events && cpu_pmu_is_named(pmu, text);
	}
	/* Without this, perf 6.1 follows programs only while they run on the reader. */
	if (may_sample_linux)
		perf_add_all(perf, (char *[]) { "-e", "dummy:u", NULL });
}

/* Return: whether the pipe gave a byte before it closed or we were told to stop. */
static bool await_start(int started)
{
	enum wake wake;
	char byte;

	do {
		wake = signals_wait(started, FOR_EVER);
	} while (wake != WAKE_READABLE && wake != WAKE_STOP);
	return wake == WAKE_READABLE && read(started, &byte, 1) == 1;
}

/*
 * perf is kept away from our signals, but COMMAND must get them. So we run COMMAND, and
 * perf runs a stand-in, which says when recording has begun and ends when its input does.
 */
static int run_perf(struct perf_run *perf, struct command *command)
{
	int input[2], started[2], ret = 0;

	if (pipe2(input, O_CLOEXEC) || pipe2(started, O_CLOEXEC) || fcntl(started[1], F_SETFD, 0))
		return fail("cannot make a pipe to perf: %m");
	perf_add_all(perf, (char *[]) { "--", "/bin/sh", "-c", "echo >$0; read end; :", NULL });
	perf_add(perf, text_of("/proc/self/fd/%d", started[1]));
	or_exit(perf_start(perf, input[0]));
	close(input[0]);
	close(started[1]);

	if (await_start(started[0])) {
		ret = command_run(command);
		/* The pipe closes if perf ends first, as it does at --max-size. */
		while (!ret && !perf_has_ended(perf) &&
		       command_wait(command, started[0], FOR_EVER) == WAKE_TIMEOUT)
			continue;
	}
	close(input[1]);
	command_stop(command);
	return perf_wait(perf) ?: ret;
}

int record_with_perf(const struct recording *recording, struct command *command)
{
	struct perf_run perf = {};

	add_arguments(&perf, recording);
	return run_perf(&perf, command);
}
