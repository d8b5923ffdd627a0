// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pmu/event-list.h"
#include "pmu/event.h"
#include "util/alloc.h"
#include "util/text.h"

static const struct cpu_pmu *find_pmu(const char *name)
{
	const struct cpu_pmu *pmus;

	for (size_t i = cpu_pmus_find(&pmus); i--;)
		if (!strcmp(name, basename(pmus[i].path)))
			return &pmus[i];
	return NULL;
}

static int apply_term(struct listed_event *event, const char *term)
{
	const char *value = strchrnul(term, '=') + 1;
	bool is_frequency = !strncmp(term, "freq=", strlen("freq="));
	int number;

	if (!strncmp(term, "name=", strlen("name=")) && *value != '\'') {
		free(event->name);
		event->name = text_of("%s", value);
		return 0;
	}
	if (!is_frequency && strncmp(term, "period=", strlen("period=")))
		return event_from_terms(&event->attr, event->pmu->path, term);

	number = parse_number(is_frequency ? "freq" : "period", value);
	event->attr.freq = is_frequency;
	event->attr.sample_period = number;
	return number ? (number < 0 ? number : 0) : fail("%s is too small", term);
}

/* Levels add up, so that those of a group join those of its members. */
static int apply_modifiers(struct listed_event *event, const char *letters, size_t count)
{
	struct perf_event_attr *attr = &event->attr;

	for (; count--; letters++) {
		if (!strchr("ukhSD", *letters))
			return fail("the modifier '%c' is perf's own", *letters);
		if (strchr("ukh", *letters) && !event->has_levels) {
			event->has_levels = true;
			attr->exclude_user = true;
			attr->exclude_kernel = true;
			attr->exclude_hv = true;
		}
		attr->exclude_user &= *letters != 'u';
		attr->exclude_kernel &= *letters != 'k';
		attr->exclude_hv &= *letters != 'h';
		attr->pinned |= *letters == 'D' && event->group_size;
		event->reads_counts |= *letters == 'S';
	}
	return 0;
}

/* Takes "pmu/terms/modifiers" off the front of *@text. */
static int add_event(struct event_list *list, const char **text, bool is_leader)
{
	const char *start = *text + strspn(*text, " "), *slash = start + strcspn(start, "/,{}");
	const char *end = *slash == '/' ? strchr(slash + 1, '/') : NULL;
	const struct cpu_pmu *pmu = find_pmu(strndupa(start, slash - start));
	struct listed_event *event;
	char *terms, *term;
	size_t letters;
	int ret = 0;

	if (!pmu || !end)
		return fail("'%.*s' is no event of a watched core", (int)(slash - start), start);
	letters = strcspn(end + 1, ",} ");
	*text = end + 1 + letters;

	list->events = grow_array(list->events, list->count, sizeof(*event));
	event = &list->events[list->count++];
	*event = (struct listed_event) {
		.attr.type = pmu->type, .name = checked(strndup(start, *text - start)),
		.pmu = pmu, .group_size = is_leader,
	};
	terms = strndupa(slash + 1, end - slash - 1);
	while (!ret && (term = strsep(&terms, ",")))
		ret = apply_term(event, term);
	*text += strspn(*text, " ");
	return ret ?: apply_modifiers(event, end + 1, letters);
}

/* Takes "{event,...}:modifiers" off the front of *@text. */
static int add_group(struct event_list *list, const char **text)
{
	size_t first = list->count, letters;
	int ret;

	do {
		++*text;
		ret = add_event(list, text, list->count == first);
	} while (!ret && **text == ',');
	if (ret || **text != '}')
		return ret ?: fail("a group lacks its closing }");
	list->events[first].group_size = list->count - first;

	*text += 1 + ((*text)[1] == ':');
	letters = strcspn(*text, ", ");
	for (size_t i = first; !ret && i < list->count; i++)
		ret = apply_modifiers(&list->events[i], *text, letters);
	*text += letters;
	return ret;
}

/* It only makes perf follow programs, which the tool does by itself. */
static bool skip_dummy(const char **text)
{
	if (strcspn(*text, ",:") != strlen("dummy") || strncmp(*text, "dummy", strlen("dummy")))
		return false;
	*text = strchrnul(*text, ',');
	return true;
}

int event_list_add(struct event_list *list, const char *text)
{
	int ret = 0;

	do {
		text += strspn(text, " ");
		if (*text == '{')
			ret = add_group(list, &text);
		else if (!skip_dummy(&text))
			ret = add_event(list, &text, true);
		text += strspn(text, " ");
	} while (!ret && *text == ',' && *++text);
	return ret ?: *text ? fail("'%s' follows an event, with no comma", text) : 0;
}

void event_list_free(struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->events[i].name);
	free(list->events);
	*list = (struct event_list) {};
}
