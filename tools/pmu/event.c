// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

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

static bool parse_value(const char *text, int base, __u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return !errno && isxdigit((unsigned char)*text) && !*end;
}

static char *read_pmu_file(const char *pmu, const char *folder, const char *name)
{
	__autofree char *lower_case = text_of("%s", name);

	for (char *letter = lower_case; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	return read_line("%s/%s/%s", pmu, folder, lower_case);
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

/* @text is NULL for a term without a value, which may also be the name of an event. */
static int apply_term(struct perf_event_attr *attr, const char *pmu, const char *name,
		      const char *text)
{
	__autofree char *event = text ? NULL : read_pmu_file(pmu, "events", name);
	__autofree char *format = read_pmu_file(pmu, "format", name);
	__u64 value = 1;

	if (event)
		return event_from_terms(attr, pmu, event);
	if (!format && !strncmp(name, "config", 6))
		format = text_of("%s:0-63", name);
	if (!format)
		return fail("%s has no event or term '%s'", basename(pmu), name);
	if ((text && !parse_value(text, 10, &value)) || !set_bits(attr, format, value))
		return fail("'%s' is no value for the term '%s'", text ?: "1", name);
	return 0;
}

int event_from_terms(struct perf_event_attr *attr, const char *pmu, const char *terms)
{
	char *list = strdupa(terms), *text;
	int type = pmu_type(pmu), ret = 0;

	if (type < 0)
		return type;
	attr->type = type;
	while (!ret && (text = strsep(&list, ","))) {
		const char *name = strsep(&text, "=");

		ret = apply_term(attr, pmu, name, text);
	}
	return ret;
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

/* Return: 1 if one PMU has the event, 0 if none has, or an error. */
static int find_in_sysfs(struct perf_event_attr *attr, const char *name)
{
	glob_t pmus = find_paths("%s/*", pmu_root);
	int found = 0;

	for (size_t i = 0; i < pmus.gl_pathc && found >= 0; i++) {
		__autofree char *terms = read_pmu_file(pmus.gl_pathv[i], "events", name);

		if (terms && found) {
			found = fail("several PMUs have '%s'; choose one, as in %s/%s/", name,
				     basename(pmus.gl_pathv[i]), name);
		} else if (terms) {
			attr->config = 0;
			found = event_from_terms(attr, pmus.gl_pathv[i], terms) ?: 1;
		}
	}
	globfree(&pmus);
	return found;
}

static bool find_tracepoint(struct perf_event_attr *attr, const char *system, const char *name)
{
	__autofree char *id = name ? read_line(TRACEPOINTS "/%s/%s/id", system, name) : NULL;

	attr->type = PERF_TYPE_TRACEPOINT;
	return id && parse_value(id, 10, &attr->config);
}

int event_apply_modifiers(struct perf_event_attr *attr, const char *letters, const char *name)
{
	if (!letters || !*letters)
		return 0;
	if (letters[strspn(letters, "ukh")])
		return fail_usage("%s: the modifiers here are u, k and h", name);
	attr->exclude_user = !strchr(letters, 'u');
	attr->exclude_kernel = !strchr(letters, 'k');
	attr->exclude_hv = !strchr(letters, 'h');
	return 0;
}

static int parse_with_pmu(struct perf_event_attr *attr, const char *text)
{
	char *rest = strdupa(text);
	__autofree char *pmu = text_of("%s/%s", pmu_root, strsep(&rest, "/"));
	const char *terms = strsep(&rest, "/");

	if (!rest)
		return fail_usage("'%s' lacks its closing /", text);
	return event_from_terms(attr, pmu, terms) ?: event_apply_modifiers(attr, rest, text);
}

int event_parse(struct perf_event_attr *attr, const char *text)
{
	char *rest = strdupa(text);
	const char *name = strsep(&rest, ":");
	int found;

	if (strchr(text, '/'))
		return parse_with_pmu(attr, text);
	found = find_generic(attr, name) || find_cache_event(attr, name) || find_raw(attr, name);
	found = found ?: find_in_sysfs(attr, name);
	found = found ?: find_tracepoint(attr, name, strsep(&rest, ":"));
	if (!found)
		return fail("there is no event '%s' among perf's own, in sysfs or in %s", text,
			    TRACEPOINTS);
	return found < 0 ? found : event_apply_modifiers(attr, rest, text);
}

int event_open(struct perf_event_attr attr, pid_t thread, int cpu, int leader)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}
