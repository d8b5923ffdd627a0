// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "util/affinity.h"
#include "util/alloc.h"
#include "util/files.h"

/* Empty until affinity_avoid() is called. */
static cpu_set_t for_command, avoided;

/* The file holds a list such as "1,4-7". */
static void add_listed(cpu_set_t *cpus, const char *name)
{
	__autofree char *line = read_line("/sys/devices/system/cpu/%s", name);
	char *list = line, *range;

	while ((range = strsep(&list, ",")) && isdigit((unsigned char)*range)) {
		unsigned long cpu = strtoul(range, &range, 10);
		unsigned long last = *range ? strtoul(range + 1, NULL, 10) : cpu;

		for (; cpu <= last; cpu++)
			CPU_SET(cpu, cpus);
	}
}

static cpu_set_t find_isolated(void)
{
	cpu_set_t cpus = {};

	add_listed(&cpus, "isolated");
	add_listed(&cpus, "nohz_full");
	return cpus;
}

bool affinity_has_isolated_cpus(void)
{
	cpu_set_t isolated = find_isolated();

	return CPU_COUNT(&isolated);
}

bool affinity_is_isolated(int cpu)
{
	cpu_set_t isolated = find_isolated();

	return CPU_ISSET(cpu, &isolated);
}

static cpu_set_t without(cpu_set_t cpus, const cpu_set_t *unwanted)
{
	cpu_set_t both;

	CPU_AND(&both, &cpus, unwanted);
	CPU_XOR(&cpus, &cpus, &both);
	return cpus;
}

void affinity_avoid(int cpu)
{
	cpu_set_t unwanted = find_isolated(), ours = {}, online = {};

	sched_getaffinity(0, sizeof(ours), &ours);
	if (!CPU_COUNT(&for_command))
		for_command = without(ours, &unwanted);
	if (!CPU_COUNT(&for_command))
		for_command = ours;

	if (cpu >= 0)
		CPU_SET(cpu, &avoided);
	CPU_OR(&unwanted, &unwanted, &avoided);
	ours = without(ours, &unwanted);
	if (!CPU_COUNT(&ours)) {
		add_listed(&online, "online");
		ours = without(online, &unwanted);
	}
	/* The kernel refuses an empty set, and we then stay where we are. */
	sched_setaffinity(0, sizeof(ours), &ours);
}

void affinity_restore(void)
{
	if (CPU_COUNT(&for_command))
		sched_setaffinity(0, sizeof(for_command), &for_command);
}

int affinity_pin(pid_t pid, int cpu)
{
	cpu_set_t only = {};

	CPU_SET(cpu, &only);
	return sched_setaffinity(pid, sizeof(only), &only);
}
