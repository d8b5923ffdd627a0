// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>

#include "pmu/clock-status.h"
#include "util/files.h"
#include "util/text.h"

#define MAX_CELLS 16

/* Return: how many cells of the property were read. They stay big-endian. */
static size_t read_cells(const char *node, const char *property, __be32 cells[MAX_CELLS])
{
	char *path = text_of("%s/%s", node, property);
	FILE *file = fopen(path, "re");
	size_t count;

	free(path);
	if (!file)
		return 0;
	count = fread(cells, sizeof(*cells), MAX_CELLS, file);
	fclose(file);
	return count;
}

static bool is_enabled(const char *node)
{
	__be32 status[MAX_CELLS];

	return !read_cells(node, "status", status) || file_says(node, "status", "okay");
}

/* Return: whether @property of @cpu points to @node. */
static bool points_to(const char *cpu, const char *property, const char *node)
{
	__be32 phandle[MAX_CELLS], wanted[MAX_CELLS];

	if (!read_cells(node, "phandle", phandle))
		return false;
	for (size_t i = read_cells(cpu, property, wanted); i--;)
		if (wanted[i] == phandle[0])
			return true;
	return false;
}

static bool has_several_points(const char *table)
{
	glob_t points = find_paths("%s/*/", table);
	size_t enabled = 0;

	for (size_t i = 0; i < points.gl_pathc; i++)
		enabled += is_enabled(points.gl_pathv[i]);
	globfree(&points);
	return enabled > 1;
}

/* Return: whether @property of a CPU of Linux points to a node of @pattern that passes @test. */
static bool a_cpu_uses(const char *property, const char *pattern, bool (*test)(const char *node))
{
	glob_t cpus = find_paths(DEVICE_TREE "/cpus/cpu@*"), nodes = find_paths("%s", pattern);
	bool uses = false;

	for (size_t i = 0; i < cpus.gl_pathc; i++) {
		if (file_says(cpus.gl_pathv[i], "status", "fail"))
			continue;
		for (size_t j = 0; j < nodes.gl_pathc && !uses; j++)
			uses = points_to(cpus.gl_pathv[i], property, nodes.gl_pathv[j]) &&
			       test(nodes.gl_pathv[j]);
	}
	globfree(&nodes);
	globfree(&cpus);
	return uses;
}

void survey_clock(struct survey *survey)
{
	if (!file_says("/sys/module/cpufreq/parameters", "off", "1") &&
	    a_cpu_uses("operating-points-v2", DEVICE_TREE "/{,cpus/}*/", has_several_points))
		survey_remark(survey,
			      "cpufreq can change the firmware's speed: the tree has several frequencies\n"
			      "  Boot with cpufreq.off=1, or on a ZynqMP include zynqmp-steady-clock.dtsi.");
	if (!file_says("/sys/module/cpuidle/parameters", "off", "1") &&
	    a_cpu_uses("cpu-idle-states", DEVICE_TREE "/{,cpus/}idle-states/*/", is_enabled))
		survey_remark(survey,
			      "cpuidle can change the firmware's speed: the tree has idle states\n"
			      "  Boot with cpuidle.off=1, or on a ZynqMP include zynqmp-steady-clock.dtsi.");
}
