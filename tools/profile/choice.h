/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a profile's samples belong to a pass, from the names that a user gives. */
#ifndef TOOLS_PROFILE_CHOICE_H
#define TOOLS_PROFILE_CHOICE_H

#include "profile/profile.h"

enum choice_form { OUTSIDE_IDLE, IN_FUNCTIONS, IN_TASK };

struct choice {
	enum choice_form form;
	/* How many tasks have the name that was given. */
	size_t task_count;

	/* private: */
	const struct profile *profile;
	/* By number: which ones the names stand for. */
	bool *functions, *tasks;
};

/* For OUTSIDE_IDLE, @names may be NULL if a task is marked as idle. Free it in any case. */
int choice_make(struct choice *choice, const struct profile *profile, enum choice_form form,
		const char *names);
void choice_free(struct choice *choice);

/* Return: whether the sample shows that the core had nothing to do. */
bool choice_is_idle(const struct choice *choice, const struct profile_sample *sample);

/* A sample cannot tell if the callers that it lacks would decide. */
enum membership { SAMPLE_OUTSIDE, SAMPLE_INSIDE, SAMPLE_CANNOT_TELL };

enum membership choice_test(const struct choice *choice, const struct profile_sample *sample);

#endif
