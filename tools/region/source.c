// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "pmu/event.h"
#include "region/source.h"
#include "util/alloc.h"
#include "util/error.h"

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

void source_from_wall_time(struct source *source)
{
	*source = (struct source) { .name = WALL_TIME, .unit = "ns" };
}

static int parse_event(struct source *source)
{
	const struct perf_event_attr *attr = source->events;
	int ret;

	if (!strcasecmp(source->name, WALL_TIME)) {
		source->event_count = 0;
		source->unit = "ns";
		return 0;
	}
	if (!strncasecmp(source->name, WALL_TIME ":", strlen(WALL_TIME ":")))
		return fail_usage(WALL_TIME " passes in every mode, so it takes no modifier");

	ret = event_parse(source->events, source->name);
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
		source->unit = "ns";
	return ret;
}

int source_from_events(struct source *source, char **list)
{
	bool in_terms = false;
	char *end;

	for (end = *list; *end && (*end != ',' || in_terms); end++)
		in_terms ^= *end == '/';
	*source = (struct source) { .event_count = 1 };
	source->name = checked(strndup(*list, end - *list));
	*list = *end ? end + 1 : NULL;

	if (strpbrk(source->name, "{}"))
		return fail_usage("each event is measured by itself; leave out the braces");
	return parse_event(source);
}

static int refuse_item(const char *name)
{
	error_set("there is no item '%s'; the items are:", name);
	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		error_set("%s\n  %s", error_message(), items[i].name);
	return -EXIT_USAGE;
}

static int add_event(struct source *source, const struct item *item, const char *modifiers)
{
	struct perf_event_attr *attr = &source->events[source->event_count];
	int ret = event_parse(attr, item->events[source->event_count++]);

#ifndef __aarch64__
	if (attr->type == PERF_TYPE_RAW)
		return fail("%s has an equivalent only on Arm; name an event with -e", item->name);
#endif
	return ret ?: event_apply_modifiers(attr, modifiers, source->name);
}

int source_from_item(struct source *source, const char *text, bool user_only)
{
	char *modifiers = strdupa(text);
	const char *name = strsep(&modifiers, ":");
	const struct item *item = items;
	int ret = 0;

	while (strcasecmp(name, item->name))
		if (++item == items + ARRAY_SIZE(items))
			return refuse_item(name);
	if (item->objection)
		return fail("%s has no equivalent: %s", item->name, item->objection);

	*source = (struct source) { .name = text, .subtracts = item->subtracts };
	for (size_t i = 0; i < MAX_SOURCE_EVENTS && item->events[i] && !ret; i++)
		ret = add_event(source, item, modifiers ?: user_only ? "u" : "");
	return ret;
}
