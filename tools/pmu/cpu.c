// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <extpmu/a53.h>

#include "pmu/cpu.h"
#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

#define MAX_CORES 4096

static int linux_cpu_of(const char *pmu)
{
	__autofree char *number = read_line("%s/linux_cpu", pmu);

	return number ? atoi(number) : -1;
}

size_t cpu_pmus_find(const struct cpu_pmu **pmus)
{
	static struct cpu_pmu *found;
	static size_t count;
	glob_t paths = count ? (glob_t) {} : find_paths("%s/*_pmu_[0-9]*", pmu_root);

	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const char *path = paths.gl_pathv[i], *name = basename(path);
		const char *number = strrchr(name, '_') + 1;
		int type = pmu_type(path);

		if (type < 0 || !path_exists("%s/runs", path))
			continue;
		found = grow_array(found, count, sizeof(*found));
		found[count++] = (struct cpu_pmu) {
			.path = text_of("%s", path),
			.prefix = checked(strndup(name, number - name - strlen("pmu_"))),
			.core = atoi(number),
			.linux_cpu = linux_cpu_of(path),
			.type = type,
			.runs_linux = file_says(path, "runs", "linux"),
		};
	}
	globfree(&paths);
	*pmus = found;
	return count;
}

bool cpu_pmu_lists(const struct cpu_pmu *pmu, const char *event)
{
	return path_exists("%s/events/%s%s", pmu->path, pmu->prefix, event);
}

/* Return: how well the PMU fits the user's choice, or 0 if it does not. */
static int fit_of(const struct cpu_pmu *pmu, int core)
{
	if (core != ANY_CORE)
		return core == pmu->core;
	if (!pmu->runs_linux)
		return 3;
	return file_says(pmu->path, "caps/counting", "1") ? 2 : 1;
}

/* A chip with two kinds of core keeps each kind together. */
static const struct cpu_pmu *nearest_to(int core, const struct cpu_pmu *pmus, size_t count)
{
	const struct cpu_pmu *nearest = pmus;

	while (count--)
		if (abs(pmus[count].core - core) < abs(nearest->core - core))
			nearest = &pmus[count];
	return nearest;
}

int cpu_pmu_choose(const struct cpu_pmu **chosen, int core)
{
	const struct cpu_pmu *pmus;
	size_t count = cpu_pmus_find(&pmus);
	int candidates = 0, best = 1;

	for (size_t i = 0; i < count; i++) {
		int fit = fit_of(&pmus[i], core);

		if (fit < best)
			continue;
		candidates = fit > best ? 1 : candidates + 1;
		best = fit;
		*chosen = &pmus[i];
	}

	if (candidates == 1)
		return 0;
	if (count && core != ANY_CORE)
		return fail("there is no %spmu_%d; 'extpmu status' shows what there is",
			    nearest_to(core, pmus, count)->prefix, core);
	if (!candidates)
		return fail("there is no Cortex-A PMU; 'extpmu status' says why");
	return fail_usage("choose a core with --core; 'extpmu status' lists them");
}

/* For example, "a53_pc:h" becomes "a53_pmu_3/a53_pc/h". */
char *cpu_pmu_aim_events(const struct cpu_pmu *pmu, const char *events)
{
	char *aimed;
	size_t size, prefix = strlen(pmu->prefix);
	FILE *to = checked(open_memstream(&aimed, &size));
	bool in_terms = false;

	while (*events) {
		size_t word = strcspn(events, "{},/: ");
		bool bare = !in_terms && !strncasecmp(events, pmu->prefix, prefix) &&
			    strncasecmp(events + prefix, "pmu", strlen("pmu"));

		if (bare)
			fprintf(to, "%s/", basename(pmu->path));
		fwrite(events, word, 1, to);
		events += word;
		if (bare && *events == '/') {
			in_terms = true;
			if (*++events != '/')
				fputc(',', to);
		} else if (bare) {
			fputc('/', to);
			events += *events == ':';
		} else if (*events) {
			in_terms ^= *events == '/';
			fputc(*events++, to);
		}
	}
	fclose(to);
	return checked(aimed);
}

bool cpu_pmu_is_named(const struct cpu_pmu *pmu, const char *events)
{
	__autofree char *name = text_of("%spmu", pmu->prefix);
	const struct cpu_pmu *pmus;

	for (size_t i = cpu_pmus_find(&pmus); i--;)
		if (strcmp(pmus[i].prefix, pmu->prefix) && strcasestr(events, pmus[i].prefix))
			return true;
	return strcasestr(events, name);
}

__u32 cpu_firmware_pid(int core)
{
	return EXTPMU_A53_FIRMWARE_PID(core);
}

bool cpu_is_firmware_pid(__u32 pid)
{
	return pid - cpu_firmware_pid(0) < MAX_CORES;
}

bool cpu_is_pc_event(const struct perf_event_attr *attr)
{
	return attr->type >= PERF_TYPE_MAX && attr->config == EXTPMU_A53_PC;
}

char *cpu_event_name(const struct cpu_pmu *pmu, const struct perf_event_attr *attr)
{
	char *name = NULL;
	glob_t events;

	if (!pmu || attr->type != pmu->type)
		return cpu_is_pc_event(attr) ? text_of("a53_pc") : NULL;
	events = find_paths("%s/events/%s*", pmu->path, pmu->prefix);
	for (size_t i = 0; !name && i < events.gl_pathc; i++) {
		const char *event = basename(events.gl_pathv[i]);
		struct perf_event_attr listed = {};

		if (!strchr(event, '.') && !event_from_terms(&listed, pmu->path, event) &&
		    listed.config == attr->config)
			name = text_of("%s/%s/", basename(pmu->path), event);
	}
	globfree(&events);
	return name;
}

__u64 cpu_asleep_ip(void)
{
	return EXTPMU_A53_ASLEEP_IP;
}
