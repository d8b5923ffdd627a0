/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user's COMMAND, whose life sets the length of a measurement. Call signals_hold()
 * first. If @argv is empty, there is no process, and the command never ends.
 */
#ifndef TOOLS_UTIL_COMMAND_H
#define TOOLS_UTIL_COMMAND_H

#include <sys/types.h>

#include "util/signals.h"

struct command {
	char **argv;
	/* 0 if there is no process, or no longer one. */
	pid_t pid;
	/* As a shell gives it, if the command ended by itself; otherwise 0. */
	int status;

	/* private: */
	int go, exec_error;
};

/* Forks a child that waits. If we end first, it never runs the command. */
int command_prepare(struct command *command, char **argv);
/* Lets the child go on, and returns when it has started the command or failed to. */
int command_run(struct command *command);
/* The two halves of that, for a caller that traces the child in between. */
int command_release(struct command *command);
int command_check_exec(struct command *command);

/* As signals_wait(), but WAKE_CHILD means that the command has ended. It may time out early. */
enum wake command_wait(struct command *command, int fd, __s64 ns);
/* Asks the command to end, unless it has ended or Ctrl-C has asked it already. */
void command_stop(struct command *command);
/* After command_stop(), waits for the end or for another signal. */
void command_reap(struct command *command);

#endif
