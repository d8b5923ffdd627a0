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

/* As with a plain name, the compiler's clones go with their function. */
static bool fits_pattern(const char *pattern, const char *name)
{
	__autofree char *original = name_before_cloning(name);

	return !fnmatch(pattern, name, 0) || !fnmatch(pattern, original, 0);
}

static int choose_by_pattern(struct choice *choice, const char *pattern)
{
	const struct profile *profile = choice->profile;
	__autofree char *safe = printable(pattern);
	bool found = false;

	for (size_t i = 0; i < profile->images.function_count; i++) {
		if (fits_pattern(pattern, profile_function_name(profile, i))) {
			choice->functions[i] = true;
			found = true;
		}
	}
	return found ? 0 : fail("no function fits the pattern '%s'", safe);
}

/* A name such as operator* is no pattern if a function has it. */
static int choose_function(struct choice *choice, const char *name)
{
	int ret = lookup_functions(choice->functions, &choice->profile->images, name);

	return ret && strpbrk(name, "*?[") ? choose_by_pattern(choice, name) : ret;
}

static int choose_functions(struct choice *choice, const char *names)
{
	__autofree char *list = text_of("%s", names);
	int ret = 0;

	for (char *rest = list; !ret && rest;)
		ret = choose_function(choice, name_next(&rest));
	return ret;
}

static int refuse_task(const struct profile *profile, const char *name)
{
	__autofree char *known = NULL;
	size_t size;
	FILE *to;

	if (profile->task_count == 1 && cpu_is_firmware_pid(profile->tasks[0]->tid))
		return fail("the recording has no tasks; record with --tasks");
	to = checked(open_memstream(&known, &size));
	for (size_t i = 0; i < profile->task_count && i < MAX_LISTED; i++)
		fprintf(to, "\n  %10d  %s", profile->tasks[i]->tid, profile->tasks[i]->name);
	if (profile->task_count > MAX_LISTED)
		fprintf(to, "\n  and %zu more", profile->task_count - MAX_LISTED);
	fclose(to);
	return fail("no sample is of a task '%s'; these tasks have samples:%s", name, known);
}

static void choose_tasks_with(struct choice *choice, const char *name, __s64 tid)
{
	for (size_t i = 0; i < choice->profile->task_count; i++) {
		const struct profile_task *task = choice->profile->tasks[i];

		choice->tasks[i] = name ? !strcmp(task->name, name) : task->tid == tid;
		choice->task_count += name && choice->tasks[i];
	}
}

static bool has_chosen_task(const struct choice *choice)
{
	return memchr(choice->tasks, true, choice->profile->task_count);
}

static int choose_task(struct choice *choice, const char *typed)
{
	__autofree char *trimmed = text_of("%s", typed), *name = NULL;

	trimmed[strcspn(trimmed, "\r\n")] = '\0';
	name = printable(trimmed);
	choose_tasks_with(choice, name, 0);
	if (!has_chosen_task(choice))
		choose_tasks_with(choice, NULL, parse_number("--task", name));
	return has_chosen_task(choice) ? 0 : refuse_task(choice->profile, name);
}

static int check_idle_task(const struct profile *profile)
{
	for (size_t i = 0; i < profile->task_count; i++)
		if (profile->tasks[i]->is_idle)
			return 0;
	return fail_usage("the recording shows no idle task; %s",
			  "say what a pass is with --idle, --in or --task");
}

int choice_make(struct choice *choice, const struct profile *profile, enum choice_form form,
		const char *names)
{
	*choice = (struct choice) {
		.form = form, .profile = profile,
		.functions = checked(calloc(profile->function_count, sizeof(bool))),
		.tasks = checked(calloc(profile->task_count, sizeof(bool))),
	};
	if (!names)
		return check_idle_task(profile);
	return form == IN_TASK ? choose_task(choice, names) : choose_functions(choice, names);
}

void choice_free(struct choice *choice)
{
	free(choice->functions);
	free(choice->tasks);
}

/* An interrupt handler can have an idle function among its callers, so only the last counts. */
bool choice_is_idle(const struct choice *choice, const struct profile_sample *sample)
{
	return sample->asleep || choice->profile->tasks[sample->task]->is_idle ||
	       (choice->form == OUTSIDE_IDLE &&
		choice->functions[sample->functions[sample->depth - 1]]);
}

enum membership choice_test(const struct choice *choice, const struct profile_sample *sample)
{
	if (choice->form == OUTSIDE_IDLE)
		return choice_is_idle(choice, sample) ? SAMPLE_OUTSIDE : SAMPLE_INSIDE;
	if (choice->form == IN_TASK)
		return choice->tasks[sample->task] ? SAMPLE_INSIDE : SAMPLE_OUTSIDE;

	for (size_t i = 0; i < sample->depth; i++)
		if (choice->functions[sample->functions[i]])
			return SAMPLE_INSIDE;
	return sample->is_cut ? SAMPLE_CANNOT_TELL : SAMPLE_OUTSIDE;
}
