// SPDX-License-Identifier: GPL-2.0
/* Reading a recording through perf script, which sorts it and expands its group reads. */

#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "profile/profile.h"

#define NS_PER_S 1000000000ULL

struct line {
	__u64 ns, period, address;
	unsigned long pid;
	char *event, *file;
};

/* Return: what perf prints. */
static FILE *start_script(struct perf_run *perf, const char *path)
{
	int ends[2], output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	if (output < 0 || pipe2(ends, O_CLOEXEC) || dup2(ends[1], STDOUT_FILENO) < 0)
		err(1, "pipe");
	/* --force: the recording is root's, and whoever studies it need not be. */
	perf_add_all(perf, (char *[]) { "script", "--force", "-i", (char *)path, NULL });
	perf_add_all(perf, (char *[]) { "--ns", "-F", "pid,time,period,event,ip,dso", NULL });
	or_exit(perf_start(perf, STDIN_FILENO));
	dup2(output, STDOUT_FILENO);
	close(output);
	close(ends[1]);
	return checked(fdopen(ends[0], "r"));
}

/* "PID SECONDS.NANOSECONDS: PERIOD EVENT: ADDRESS (FILE)" */
static bool parse_line(char *text, struct line *line)
{
	char *end;

	line->pid = strtoul(text, &text, 10);
	line->ns = strtoull(text, &text, 10) * NS_PER_S;
	if (*text != '.')
		return false;
	line->ns += strtoull(text + 1, &text, 10);
	line->period = strtoull(text + 1, &text, 10);
	line->event = text + strspn(text, " ");
	text = strstr(line->event, ": ");
	if (!text)
		return false;
	*text = '\0';
	line->address = strtoull(text + 1, &text, 16);
	line->file = strchr(text, '(');
	end = strrchr(text, ')');
	if (!line->file || !end)
		return false;
	line->file++;
	*end = '\0';
	return true;
}

size_t profile_function_at(const struct profile *profile, __u64 address)
{
	const struct function *function = firmware_function_at(&profile->firmware, address);

	return function ? (size_t)(function - profile->firmware.functions) :
			  profile->firmware.function_count;
}

static void add_sample(struct profile *profile, const struct line *line)
{
	if (profile->count == profile->capacity) {
		profile->capacity = 2 * profile->capacity + 1024;
		profile->samples = checked(reallocarray(profile->samples, profile->capacity,
							sizeof(*profile->samples)));
	}
	profile->samples[profile->count++] =
		(struct profile_sample) { .ns = line->ns, .address = line->address };
}

/* The members of a group follow their leader's sample, with its time. */
static void add_count(struct profile *profile, const struct line *line)
{
	size_t event = 0;

	if (!profile->count || profile->samples[profile->count - 1].ns != line->ns)
		return;
	while (event < profile->event_count && strcmp(profile->events[event], line->event))
		event++;
	if (event == MAX_PROFILE_EVENTS)
		errx(1, "at most %d events can be read with a53_pc", MAX_PROFILE_EVENTS);
	if (event == profile->event_count)
		profile->events[profile->event_count++] = text_of("%s", line->event);
	profile->samples[profile->count - 1].counts[event] = line->period;
}

/* Return: the firmware's file as the recording names it, or NULL. */
static char *read_lines(struct profile *profile, FILE *from)
{
	char *text = NULL, *file = NULL;
	unsigned long pid = 0;
	struct line line;
	size_t capacity;

	while (getline(&text, &capacity, from) > 0) {
		if (!parse_line(text, &line) || line.pid < EXTPMU_A53_FIRMWARE_PID(0))
			continue;
		if (pid && line.pid != pid)
			errx(1, "the recording has samples of several cores; record only one");
		pid = line.pid;
		if (!file && *line.file != '[')
			file = text_of("%s", line.file);
		if (strcasestr(line.event, "a53_pc/") || strcasestr(line.event, "a53_pc,"))
			add_sample(profile, &line);
		else
			add_count(profile, &line);
	}
	free(text);
	return file;
}

void profile_read(struct profile *profile, const char *path)
{
	struct perf_run perf = {};
	const char *file;
	FILE *from;

	if (access(path, R_OK))
		err(1, "cannot read the recording %s", path);
	from = start_script(&perf, path);
	file = read_lines(profile, from);
	fclose(from);
	if (perf_wait(&perf))
		errx(1, "perf cannot read %s", path);
	if (!profile->count || !file)
		errx(1, "%s has no a53_pc samples of firmware; make it with 'extpmu record'", path);

	firmware_open(&profile->firmware,
		      *file == '/' ? file : text_of("%s/%s", dirname(text_of("%s", path)), file));
	for (size_t i = 0; i < profile->count; i++)
		profile->samples[i].function = profile_function_at(profile,
								   profile->samples[i].address);
}
