// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tasks/plan.h"
#include "util/text.h"

const char * const task_source_names[TASK_SOURCES] = { "none", "auto", "memory", "contextidr" };

int plan_set_cpu(struct plan *plan, size_t cpu)
{
	int ret = rtos_find(&plan->rtos, &plan->catalogue, cpu);

	for (size_t i = 0; i < RTOS_VARIABLES; i++) {
		const char *name = plan->rtos.names[i] ?: "";
		const char *any_cpu = strstr(name, "[*]") ?: strchr(name, '\0');
		struct plan_value *value = &plan->values[i];

		free(value->name);
		*value = (struct plan_value) { .variable = plan->rtos.variables[i] };
		if (value->variable.cpus)
			value->name = text_of("%.*s[%zu%s", (int)(any_cpu - name), name, cpu,
					      any_cpu + strlen("[*"));
		else
			value->name = text_of("%.*s%s", (int)(any_cpu - name), name,
					      *any_cpu ? any_cpu + strlen("[*]") : "");
	}
	return ret;
}

static bool has_dwarf(const struct imageset *images)
{
	for (size_t i = 0; i < images->count; i++)
		if (images->images[i].dwarf)
			return true;
	return false;
}

int plan_add_watch(struct plan *plan, const char *text)
{
	struct plan_value *value = &plan->values[plan->value_count++];
	const struct imageset *images = plan->catalogue.images;
	char *end;

	value->name = text_of("%s", text);
	for (end = value->name; *text; text++)
		if (!isspace((unsigned char)*text))
			*end++ = *text;
	*end = '\0';

	if (!*value->name)
		return fail_usage("--watch needs the name of a variable");
	if (!has_dwarf(images))
		return fail("%s has no debug information, so %s has no type; build it with -g",
			    images->images->path, value->name);
	return variable_find(&value->variable, &plan->catalogue, value->name);
}

int plan_open(struct plan *plan, const struct imageset *images, const struct plan_request *request)
{
	int ret;

	*plan = (struct plan) {
		.source = request->source, .view = CACHED, .value_count = FIRST_WATCH,
	};
	catalogue_open(&plan->catalogue, images);
	/* Even without tasks, an RTOS's tick helps to test the view. */
	ret = plan_set_cpu(plan, 0);
	if (!request->source)
		ret = 0;
	for (size_t i = 0; !ret && i < request->watch_count; i++)
		ret = plan_add_watch(plan, request->watches[i]);
	return ret;
}

void plan_close(struct plan *plan)
{
	for (size_t i = 0; i < plan->value_count; i++)
		free(plan->values[i].name);
	catalogue_close(&plan->catalogue);
	*plan = (struct plan) {};
}

bool plan_observes(const struct plan *plan, size_t value, enum view view)
{
	return plan->values[value].through[view] ||
	       (value == RTOS_CURRENT && view == plan->view && plan->source == TASKS_MEMORY);
}

bool plan_observe(struct observation *observation, const struct plan *plan,
		  const struct reading *reading)
{
	const struct extpmu_a53_record *record = &reading->record;
	size_t count = 0;

	*observation = (struct observation) {
		.contextidr = plan->source == TASKS_CONTEXTIDR ? record->task : record->contextidr,
	};
	if (plan->source == TASKS_MEMORY)
		observation->words[RTOS_CURRENT][plan->view] = record->task;
	for (size_t i = 0; i < plan->value_count; i++) {
		for (enum view view = 0; view < VIEWS; view++) {
			if (!plan->values[i].through[view])
				continue;
			if (count == record->watch_count)
				return false;
			observation->words[i][view] = reading->words[count++];
		}
	}
	return count == record->watch_count;
}
