/* SPDX-License-Identifier: GPL-2.0 */
/* --tasks, --watch and --idle. Each of these exits on bad usage. */
#ifndef TOOLS_CMD_TASKS_OPTIONS_H
#define TOOLS_CMD_TASKS_OPTIONS_H

#include "tasks/plan.h"

/* Call it when getopt has just read the option, whose value may also be the next word. */
enum task_source tasks_option(char **argv);
void watch_option(struct plan_request *request, const char *text);
/* Return: which of the images' functions the list @names has, or NULL if that is NULL. */
const bool *idle_option(const struct imageset *images, const char *names);

#endif
