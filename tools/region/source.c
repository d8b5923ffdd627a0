// SPDX-License-Identifier: GPL-2.0
/* What to count in a pass: an event as perf names it, or an item as CS+ does. */

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "region/measure.h"

#define TRACEPOINTS "/sys/kernel/tracing/events"

#define HARDWARE(event)	.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define SOFTWARE(event)	.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event

static const struct {
	const char *name, *alias;
	__u32 type;
	__u64 config;
} generic_events[] = {
	{ "cpu-cycles", "cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", "", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", "", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", "", HARDWARE(CACHE_MISSES) },
	{ "branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", "", HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", "", HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", "", HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", "", SOFTWARE(CPU_CLOCK) },
	{ "task-clock", "", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", "", SOFTWARE(EMULATION_FAULTS) },
};

/* In the order of perf's numbers. */
static const char * const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char * const cache_counts[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

/* Raw numbers are Arm's. An item without events has the reason instead. */
static const struct item {
	const char *name;
	const char *events[MAX_SOURCE_EVENTS];
	bool subtracts;
	const char *objection;
} items[] = {
	{ "AllFetchCall", .events = { "instructions" } },
	{ "AllFetchBranch", .events = { "branches" } },
	{ "FetchEILevelInterrupt", .events = { "r86" } },
	{ "FetchFELevelInterrupt", .events = { "r87" } },
	{ "AllInstructionAsyncException", .events = { "r86", "r87" } },
	{ "ALLInstructionSyncException", .events = { "r09", "r86", "r87" }, .subtracts = true },
	{ "ClockCycle", .events = { "cycles" } },
	{ "NoInterruptCycle",
	  .objection = "no counter stops for interrupt handlers alone; cycles:u comes closest" },
	{ "DisableInterruptCycle",
	  .objection = "no counter sees whether interrupts are masked" },
	{ "CpuFetchRequest", .events = { "r14" } },
	{ "CpuFetchRequestHit", .events = { "r14", "r01" }, .subtracts = true },
	{ "FlashRomDataRequest",
	  .objection = "this processor has no flash ROM of its own" },
};

static bool parse_value(const char *text, int base, __u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return !errno && isxdigit((unsigned char)*text) && !*end;
}

static char *read_pmu_file(const char *pmu, const char *folder, const char *name)
{
	char *path = text_of("%s/%s/%s", pmu, folder, name), *line;

	for (char *letter = path + strlen(pmu); *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	line = read_line(path);
	free(path);
	return line;
}

/* @format is such as "config:0-7,32-35". Return: whether the value fits. */
static bool set_bits(struct perf_event_attr *attr, char *format, __u64 value)
{
	const char *name = strsep(&format, ":");
	__u64 *word = !strcmp(name, "config") ? &attr->config :
		      !strcmp(name, "config1") ? &attr->config1 :
		      !strcmp(name, "config2") ? &attr->config2 : NULL;

	while (word && format) {
		char *range = strsep(&format, ",");
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range ? strtoul(range + 1, NULL, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return !value;
}

void attr_from_terms(struct perf_event_attr *attr, const char *pmu, const char *terms)
{
	char *type = read_pmu_file(pmu, ".", "type"), *list = strdupa(terms), *text;

	if (!type)
		errx(1, "there is no PMU '%s'; 'perf list' shows what there is", basename(pmu));
	attr->type = parse_number(pmu, type);
	free(type);

	while ((text = strsep(&list, ","))) {
		const char *name = strsep(&text, "=");
		char *format = read_pmu_file(pmu, "format", name);
		char *event = text ? NULL : read_pmu_file(pmu, "events", name);
		__u64 value = 1;

		if (!format && !strncmp(name, "config", 6))
			format = text_of("%s:0-63", name);
		if (event)
			attr_from_terms(attr, pmu, event);
		else if (!format)
			errx(1, "%s has no event or term '%s'", basename(pmu), name);
		else if ((text && !parse_value(text, 10, &value)) || !set_bits(attr, format, value))
			errx(1, "'%s' is no value for the term '%s'", text ?: "1", name);
		free(format);
		free(event);
	}
}

static bool find_generic(struct perf_event_attr *attr, const char *name)
{
	for (size_t i = 0; *name && i < ARRAY_SIZE(generic_events); i++) {
		if (!strcasecmp(name, generic_events[i].name) ||
		    !strcasecmp(name, generic_events[i].alias)) {
			attr->type = generic_events[i].type;
			attr->config = generic_events[i].config;
			return true;
		}
	}
	return false;
}

static bool find_cache_event(struct perf_event_attr *attr, const char *name)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length) || name[length] != '-')
			continue;
		for (size_t i = 0; i < 2 * ARRAY_SIZE(cache_counts); i++) {
			if (!strcasecmp(name + length + 1, cache_counts[i / 2][i % 2])) {
				attr->type = PERF_TYPE_HW_CACHE;
				attr->config = cache | i / 2 << 8 | i % 2 << 16;
				return true;
			}
		}
	}
	return false;
}

static bool find_raw(struct perf_event_attr *attr, const char *name)
{
	attr->type = PERF_TYPE_RAW;
	return *name == 'r' && parse_value(name + 1, 16, &attr->config);
}

static bool find_in_sysfs(struct perf_event_attr *attr, const char *name)
{
	bool found = false;
	glob_t pmus;

	if (glob(PMU_FOLDER "/*", 0, NULL, &pmus))
		return false;
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		if (!read_pmu_file(pmus.gl_pathv[i], "events", name))
			continue;
		if (found)
			errx(1, "several PMUs have '%s'; choose one, as in %s/%s/", name,
			     basename(pmus.gl_pathv[i]), name);
		attr->config = 0;
		attr_from_terms(attr, pmus.gl_pathv[i], name);
		found = true;
	}
	globfree(&pmus);
	return found;
}

static bool find_tracepoint(struct perf_event_attr *attr, const char *system, const char *name)
{
	const char *id = name ? read_line(text_of(TRACEPOINTS "/%s/%s/id", system, name)) : NULL;

	attr->type = PERF_TYPE_TRACEPOINT;
	return id && parse_value(id, 10, &attr->config);
}

static void apply_modifiers(struct perf_event_attr *attr, const char *letters, const char *name)
{
	if (!letters || !*letters)
		return;
	if (letters[strspn(letters, "ukh")])
		errx(EXIT_USAGE, "%s: the modifiers here are u, k and h", name);
	attr->exclude_user = !strchr(letters, 'u');
	attr->exclude_kernel = !strchr(letters, 'k');
	attr->exclude_hv = !strchr(letters, 'h');
}

static void parse_event(struct perf_event_attr *attr, const char *text)
{
	char *rest = strdupa(text), *name, *terms;

	if (strchr(rest, '/')) {
		name = strsep(&rest, "/");
		terms = strsep(&rest, "/");
		if (!rest)
			errx(EXIT_USAGE, "'%s' lacks its closing /", text);
		attr_from_terms(attr, text_of(PMU_FOLDER "/%s", name), terms);
	} else {
		name = strsep(&rest, ":");
		if (!find_generic(attr, name) && !find_cache_event(attr, name) &&
		    !find_raw(attr, name) && !find_in_sysfs(attr, name) &&
		    !find_tracepoint(attr, name, strsep(&rest, ":")))
			errx(1, "there is no event '%s' among perf's own, in sysfs or in %s",
			     text, TRACEPOINTS);
	}
	apply_modifiers(attr, rest, text);
}

void source_from_events(struct source *source, char **list)
{
	bool in_terms = false;
	char *end;

	for (end = *list; *end && (*end != ',' || in_terms); end++)
		in_terms ^= *end == '/';
	*source = (struct source) { .event_count = 1 };
	source->name = checked(strndup(*list, end - *list));
	*list = *end ? end + 1 : NULL;

	if (strpbrk(source->name, "{}"))
		errx(EXIT_USAGE, "each event is measured by itself; leave out the braces");
	parse_event(&source->events[0], source->name);
}

static const struct item *find_item(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		if (!strcasecmp(name, items[i].name))
			return &items[i];

	warnx("there is no item '%s'; the items are:", name);
	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		fprintf(stderr, "  %s\n", items[i].name);
	exit(EXIT_USAGE);
}

void source_from_item(struct source *source, const char *text, bool user_only)
{
	char *modifiers = strdupa(text);
	const struct item *item = find_item(strsep(&modifiers, ":"));

	if (item->objection)
		errx(1, "%s has no equivalent: %s", item->name, item->objection);

	*source = (struct source) { .name = text, .subtracts = item->subtracts };
	for (size_t i = 0; i < MAX_SOURCE_EVENTS && item->events[i]; i++) {
		struct perf_event_attr *attr = &source->events[source->event_count++];

		parse_event(attr, item->events[i]);
		apply_modifiers(attr, modifiers ?: user_only ? "u" : "", text);
#ifndef __aarch64__
		if (attr->type == PERF_TYPE_RAW)
			errx(1, "%s has an equivalent only on Arm; name an event with -e",
			     item->name);
#endif
	}
}
