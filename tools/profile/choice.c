// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/lookup.h"
#include "pmu/cpu.h"
#include "profile/choice.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/search.h"
#include "util/text.h"

/* Linux keeps no more of a thread's name. */
#define LINUX_NAME_LENGTH 15

/* As with a plain name, the compiler's clones go with their function. */
static bool fits_pattern(const char *pattern, const char *name)
{
	__autofree char *original = name_before_cloning(name);

	return !fnmatch(pattern, name, 0) || !fnmatch(pattern, original, 0);
}

/* Return: whether any function fits. */
static bool choose_fitting(struct choice *choice, const char *name)
{
	const struct naming *naming = choice->naming;
	bool found = false;

	for (size_t i = 0; i < naming->function_count; i++) {
		const struct linux_function *function = naming_linux_function(naming, i);

		if (fits_pattern(name, naming_function(naming, i)) ||
		    (function && name_fits(name, function->symbol))) {
			choice->functions[i] = true;
			found = true;
		}
	}
	return found;
}

/* A name such as operator* is no pattern if a function has it. */
static int choose_in_firmware(struct choice *choice, const char *name)
{
	int ret = lookup_functions(choice->functions, &choice->naming->images, name);
	__autofree char *safe = printable(name);

	if (!ret || !strpbrk(name, "*?["))
		return ret;
	return choose_fitting(choice, name) ? 0 : fail("no function fits the pattern '%s'", safe);
}

static int choose_functions(struct choice *choice, const char *names)
{
	__autofree char *list = text_of("%s", names);
	int ret = 0;

	for (char *rest = list; !ret && rest;) {
		const char *name = name_next(&rest);

		if (!naming_has_linux(choice->naming))
			ret = choose_in_firmware(choice, name);
		else if (!choose_fitting(choice, name) && !choice->unsampled)
			choice->unsampled = printable(name);
	}
	for (size_t i = 0; i < choice->naming->function_count; i++)
		if (choice->functions[i])
			choice->chosen[choice->chosen_count++] = i;
	if (!ret && !choice->chosen_count)
		return fail("no sample is in a function '%s'; if it was inlined, name its caller",
			    choice->unsampled);
	return ret;
}

static int refuse_task(const struct naming *naming, const char *name)
{
	__autofree char *known = NULL;
	size_t size;
	FILE *to;

	if (naming->task_count == 1 && cpu_is_firmware_pid(naming->tasks[0]->tid))
		return fail("the recording has no tasks; record with --tasks");
	to = checked(open_memstream(&known, &size));
	for (size_t i = 0; i < naming->task_count && i < MAX_LISTED; i++)
		fprintf(to, "\n  %10d  %s", naming->tasks[i]->tid, naming->tasks[i]->name);
	if (naming->task_count > MAX_LISTED)
		fprintf(to, "\n  and %zu more", naming->task_count - MAX_LISTED);
	fclose(to);
	return fail("no sample is of a task '%s'; these tasks have samples:%s", name, known);
}

/* Goes by the @tid if @name is NULL. Return: how many tasks fit. */
static size_t choose_tasks_with(struct choice *choice, const char *name, __s64 tid)
{
	size_t count = 0;

	for (size_t i = 0; i < choice->naming->task_count; i++) {
		const struct named_task *task = choice->naming->tasks[i];

		choice->tasks[i] = name ? !strcmp(task->name, name) : task->tid == tid;
		if (choice->tasks[i])
			choice->tids[count++] = task->tid;
	}
	return count;
}

/* The recording can lack a Linux thread's name for a while. It is the same thread then. */
static void add_unnamed_parts(struct choice *choice)
{
	struct named_task * const *tasks = choice->naming->tasks;
	size_t count = choice->naming->task_count;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; choice->tasks[i] && j < count; j++)
			choice->tasks[j] |= tasks[j]->is_unnamed && tasks[j]->tid == tasks[i]->tid;
}

static int choose_task(struct choice *choice, const char *typed)
{
	size_t length = strcspn(typed, "\r\n");
	__autofree char *name = printable(strndupa(typed, length));
	__autofree char *short_name = printable(strndupa(typed, LINUX_NAME_LENGTH));

	choice->task_count = choose_tasks_with(choice, name, 0);
	if (!choice->task_count && length > LINUX_NAME_LENGTH && naming_has_linux(choice->naming))
		choice->task_count = choose_tasks_with(choice, short_name, 0);
	add_unnamed_parts(choice);
	if (choice->task_count || choose_tasks_with(choice, NULL, parse_number("--task", name)))
		return 0;
	return refuse_task(choice->naming, name);
}

static int check_idle_task(const struct naming *naming)
{
	for (size_t i = 0; i < naming->task_count; i++)
		if (naming->tasks[i]->is_idle)
			return 0;
	/* Linux has one even if it never ran. */
	if (naming_has_linux(naming))
		return 0;
	return fail_usage("the recording shows no idle task; %s",
			  "say what a pass is with --idle, --in or --task");
}

int choice_make(struct choice *choice, const struct naming *naming, enum choice_form form,
		const char *names)
{
	*choice = (struct choice) {
		.form = form, .naming = naming, .goes_by_task = form == IN_TASK || !names,
		.functions = checked(calloc(naming->function_count, sizeof(bool))),
		.tasks = checked(calloc(naming->task_count, sizeof(bool))),
		.chosen = checked(calloc(naming->function_count, sizeof(*choice->chosen))),
		.tids = checked(calloc(naming->task_count, sizeof(*choice->tids))),
	};
	if (!names)
		return check_idle_task(naming);
	return form == IN_TASK ? choose_task(choice, names) : choose_functions(choice, names);
}

void choice_free(struct choice *choice)
{
	free(choice->functions);
	free(choice->tasks);
	free(choice->chosen);
	free(choice->tids);
	free(choice->unsampled);
}

/* An interrupt handler can have an idle function among its callers, so they do not count. */
bool choice_is_idle(const struct choice *choice, const struct activity *activity)
{
	return activity->asleep || choice->naming->tasks[activity->task]->is_idle ||
	       (choice->form == OUTSIDE_IDLE && choice->functions[activity_innermost(activity)]);
}

static bool may_be_in_chosen_function(const struct choice *choice, __u64 address)
{
	for (size_t i = 0; i < choice->chosen_count; i++)
		if (naming_function_was_at(choice->naming, choice->chosen[i], address))
			return true;
	return false;
}

enum membership choice_test(const struct choice *choice, const struct activity *activity)
{
	const struct named_task *task = choice->naming->tasks[activity->task];

	if ((choice->goes_by_task && task->is_switch) ||
	    (activity->nameless_at && may_be_in_chosen_function(choice, activity->nameless_at)))
		return SAMPLE_CANNOT_TELL;
	if (choice->only_tid && task->tid != choice->only_tid)
		return SAMPLE_OUTSIDE;
	if (choice->form == OUTSIDE_IDLE)
		return choice_is_idle(choice, activity) ? SAMPLE_OUTSIDE : SAMPLE_INSIDE;
	if (choice->form == IN_TASK)
		return choice->tasks[activity->task] ? SAMPLE_INSIDE : SAMPLE_OUTSIDE;

	for (size_t i = 0; i < activity->depth; i++)
		if (choice->functions[activity->functions[i]])
			return SAMPLE_INSIDE;
	return activity->is_cut ? SAMPLE_CANNOT_TELL : SAMPLE_OUTSIDE;
}
