/* SPDX-License-Identifier: GPL-2.0 */
/* Running extpmu as a shell would, in the foreground of a pseudo-terminal. */
#ifndef SELFTESTS_TOOL_TERMINAL_H
#define SELFTESTS_TOOL_TERMINAL_H

#include <stdbool.h>
#include <sys/types.h>
#include <termios.h>

struct terminal {
	int master, slave;
	struct termios usual_mode;
	pid_t pid;
	/* The last whole screen that was drawn, without its escape sequences. */
	char screen[8192];
	size_t rows, widest_row;
};

/*
 * Like a serial console, it has no size. This process starts a session, as it may in a TEST_F(),
 * but not in a TEST(), where it leads a group.
 */
void terminal_open(struct terminal *terminal);
/* @argv starts with the command of extpmu. */
void terminal_run(struct terminal *terminal, const char * const *argv);
/* Return: false if no whole screen comes within two seconds. */
bool terminal_next_screen(struct terminal *terminal);
void terminal_resize(struct terminal *terminal, int rows, int columns);
void terminal_type(struct terminal *terminal, const char *keys);
/* Return: the status, once extpmu has ended or stopped. */
int terminal_wait(struct terminal *terminal);
bool terminal_has_usual_mode(const struct terminal *terminal);
/* Return: the memory that extpmu has written to, in KiB. */
long terminal_memory_kib(const struct terminal *terminal);

#endif
