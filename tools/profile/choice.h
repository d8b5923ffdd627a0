/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a recording's samples belong to a pass, from the names that a user gives. */
#ifndef TOOLS_PROFILE_CHOICE_H
#define TOOLS_PROFILE_CHOICE_H

#include "profile/naming.h"

enum choice_form { OUTSIDE_IDLE, IN_FUNCTIONS, IN_TASK };

struct choice {
	enum choice_form form;
	/* The tasks that have the name that was given. */
	__u32 *tids;
	size_t task_count;
	/* Unless it is 0, the one of them that counts. */
	__u32 only_tid;
	/* Linux's functions are known only from their samples. A name that fit none, or NULL. */
	char *unsampled;

	/* private: */
	const struct naming *naming;
	bool goes_by_task;
	/* By number: which ones the names stand for. */
	bool *functions, *tasks;
	/* The numbers of those functions. */
	size_t *chosen, chosen_count;
};

/* For OUTSIDE_IDLE, @names may be NULL if a task is marked as idle. Free it in any case. */
int choice_make(struct choice *choice, const struct naming *naming, enum choice_form form,
		const char *names);
void choice_free(struct choice *choice);

/* Return: whether the core had nothing to do. */
bool choice_is_idle(const struct choice *choice, const struct activity *activity);

/* A sample cannot tell if the task, the callers or the name that it lacks would decide. */
enum membership { SAMPLE_OUTSIDE, SAMPLE_INSIDE, SAMPLE_CANNOT_TELL };

enum membership choice_test(const struct choice *choice, const struct activity *activity);

#endif
