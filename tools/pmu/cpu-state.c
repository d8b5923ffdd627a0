// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pmu/cpu-state.h"
#include "util/alloc.h"
#include "util/files.h"

static const struct {
	/* The word in the PMU's state file. */
	const char *word, *name;
} activities[] = {
	[CPU_RUNNING] = { "running", "running" },
	[CPU_ASLEEP] = { "asleep", "asleep" },
	[CPU_HALTED] = { "halted", "halted by a debugger" },
	[CPU_IN_RESET] = { "reset", "held in reset" },
	[CPU_OFF] = { "off", "powered off" },
	[CPU_OUT_OF_REACH] = { NULL, "out of reach" },
};

static int cannot_read(const struct cpu_pmu *pmu)
{
	const char *remedy = errno == EACCES ? "; run as root" :
			     errno == EPERM ? "; boot without lockdown" :
			     errno == ENOENT ? "; load the modules that came with this tool" : "";

	return fail("cannot read the state of %s: %m%s", basename(pmu->path), remedy);
}

static int read_number(unsigned long *number, const struct cpu_pmu *pmu, const char *name)
{
	__autofree char *text = read_line("%s/%s", pmu->path, name);

	if (!text)
		return cannot_read(pmu);
	*number = strtoul(text, NULL, 10);
	return 0;
}

int cpu_state_read(struct cpu_state *state, const struct cpu_pmu *pmu)
{
	__autofree char *word = NULL;

	*state = (struct cpu_state) { .activity = CPU_OUT_OF_REACH };
	/* The core can go down between two reads, so this one comes first. */
	if (read_number(&state->restarts, pmu, "restarts"))
		return -1;
	word = read_line("%s/state", pmu->path);
	if (!word)
		return cannot_read(pmu);
	for (enum cpu_activity i = 0; i < CPU_OUT_OF_REACH; i++)
		if (!strcmp(word, activities[i].word))
			state->activity = i;
	return read_number(&state->progress, pmu, "progress");
}

const char *cpu_activity_name(enum cpu_activity activity)
{
	return activities[activity].name;
}
