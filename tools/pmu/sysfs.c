// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

const char *pmu_root = "/sys/bus/event_source/devices";

int pmu_type(const char *pmu)
{
	__autofree char *type = read_line("%s/type", pmu);

	if (!type)
		return fail("there is no PMU '%s'; 'perf list' shows what there is", basename(pmu));
	return parse_number(pmu, type);
}

int pmu_reader(const char *pmu)
{
	__autofree char *cpu = read_line("%s/cpumask", pmu);

	return cpu ? atoi(cpu) : -1;
}
