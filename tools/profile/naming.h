/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and names for the tasks and functions of a recording, of firmware and Linux alike. */
#ifndef TOOLS_PROFILE_NAMING_H
#define TOOLS_PROFILE_NAMING_H

#include "profile/contents.h"
#include "system/resolver.h"

struct named_task {
	__u32 tid;
	/* It is safe to print. */
	char *name;
	bool is_idle, is_unnamed;
	/* Whether its samples are those during which an RTOS changed tasks. */
	bool is_switch;
	/* Whether the ID was another task's before, or this one's under another name. */
	bool shares_tid;

	/* private: */
	size_t number;
};

/* What a sample shows the core doing. */
struct activity {
	/* Its place among the tasks. */
	size_t task;
	/* By number, the outermost first. Without stacks there is only one. */
	const size_t *functions;
	size_t depth;
	/* Whether the first of those has callers that are unknown. */
	bool is_cut;
	/* Whether the core slept, and so gave no address. */
	bool asleep;
	/* The sample's address, if the recording does not say which program of Linux is there. */
	__u64 nameless_at;
};

/* A function of Linux, and each address at which some process had it. */
struct met_function {
	const struct linux_function *function;
	__u64 *starts;
	size_t start_count;
};

struct naming {
	struct imageset images;
	struct contents contents;
	/* The numbers start with those of the imageset. Linux's are added as they are met. */
	size_t function_count;
	/* Those that have been met. Firmware without tasks is one task. */
	struct named_task **tasks;
	size_t task_count;

	/* private: */
	struct resolver *resolver;
	struct met_function *linux_functions;
	struct known_address *known;
	size_t chain[MAX_CHAIN_DEPTH];
	void *task_tree;
	struct named_task *last_task;
	const char *last_linux_name;
};

/* Fails unless the file has timer samples of one core, and names. Close it in any case. */
int naming_open(struct naming *naming, const struct data_file *file);
void naming_close(struct naming *naming);
/* Its list of functions lasts until the next call. */
struct activity naming_find(struct naming *naming, const struct sample *sample);

static inline size_t activity_innermost(const struct activity *activity)
{
	return activity->functions[activity->depth - 1];
}

/* These two return names that are safe to print. The first is "Linux", or the firmware's. */
const char *naming_software(const struct naming *naming);
const char *naming_function(const struct naming *naming, size_t function);
/* Return: NULL unless the function is one of Linux or its programs. */
const struct linux_function *naming_linux_function(const struct naming *naming, size_t function);
/* Return: whether any sample shows that function of Linux to have had the address. */
bool naming_function_was_at(const struct naming *naming, size_t function, __u64 address);
bool naming_has_linux(const struct naming *naming);

#endif
