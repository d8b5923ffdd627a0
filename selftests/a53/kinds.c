// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "kinds.h"

static const struct kind kinds[] = {
	{ "arm,cortex-a35", "a35", 0xd04, false, "ld_retired" },
	{ "arm,cortex-a53", "a53", 0xd03, false, "ld_retired" },
	{ "arm,cortex-a55", "a55", 0xd05, true, "ld_retired" },
	{ "arm,cortex-a57", "a57", 0xd07, false, "ld_spec" },
	{ "arm,cortex-a72", "a72", 0xd08, false, "ld_spec" },
	{ "arm,cortex-a76", "a76", 0xd0b, true, "ld_spec" },
	{ "arm,neoverse-n1", "core", 0xd0c, true, NULL },
	{}
};

const struct kind *kind_of(int core)
{
	char path[64], compatible[32] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/device-tree/cpus/cpu@%d/compatible", core);
	file = fopen(path, "r");
	if (!file || !fgets(compatible, sizeof(compatible), file))
		err(1, "%s", path);
	fclose(file);
	for (const struct kind *kind = kinds; kind->compatible; kind++)
		if (!strcmp(kind->compatible, compatible))
			return kind;
	errx(1, "the tests do not know %s", compatible);
}

/* A second cluster starts at 4. */
int number_of(int core)
{
	return kind_of(core) == kind_of(0) || kind_of(core)->has_pmpcsr ? core : core + 2;
}

const char *pmu_for(int core)
{
	static char names[BOARD_CORES][16];

	snprintf(names[core], sizeof(*names), "%s_pmu_%d", kind_of(core)->prefix, number_of(core));
	return names[core];
}

static const char *with_prefix(int core, const char *event)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s_%s", kind_of(core)->prefix, event);
	return name;
}

struct perf_event_attr counting_on(int core, const char *event)
{
	return event_attr(pmu_for(core), with_prefix(core, event));
}

struct perf_event_attr sampling_on(int core, const char *event, __u64 period)
{
	return sampling_attr(pmu_for(core), with_prefix(core, event), period);
}
