// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "util/terminal.h"

#define GO_HOME		"\033[H"
#define CLEAR_LINE	"\033[K"
#define CLEAR_BELOW	"\033[J"

static struct termios usual_mode, our_mode;

bool terminal_can_draw(void)
{
	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "", "dumb");
}

/* In the background, the terminal is another program's. */
static void set_mode(const struct termios *mode)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	if (foreground <= 0 || foreground == getpgrp())
		tcsetattr(STDIN_FILENO, TCSANOW, mode);
}

static void restore_mode(void)
{
	set_mode(&usual_mode);
}

static void resume(int number)
{
	int error = errno;

	(void)number;
	set_mode(&our_mode);
	errno = error;
}

/* Lets the signal end or stop the process, as it would have without us. */
static void pass_on(int number)
{
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	struct sigaction ours;
	int error = errno;

	restore_mode();
	sigaction(number, &by_default, &ours);
	raise(number);
	sigaction(number, &ours, NULL);
	set_mode(&our_mode);
	errno = error;
}

static void catch_signals(void)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (number == SIGCHLD || number == SIGURG || number == SIGWINCH ||
		    sigaction(number, NULL, &action) || action.sa_handler == SIG_IGN)
			continue;
		action = (struct sigaction) {
			.sa_handler = number == SIGCONT ? resume : pass_on,
			.sa_flags = SA_NODEFER | SA_RESTART,
		};
		sigaction(number, &action, NULL);
	}
}

int terminal_take_keys(void)
{
	if (tcgetattr(STDIN_FILENO, &usual_mode))
		return -1;
	our_mode = usual_mode;
	our_mode.c_lflag &= ~(ICANON | ECHO);
	our_mode.c_cc[VMIN] = 1;
	our_mode.c_cc[VTIME] = 0;
	atexit(restore_mode);
	catch_signals();
	set_mode(&our_mode);
	return STDIN_FILENO;
}

struct terminal_size terminal_size(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct terminal_size) { size.ws_row ?: 24, size.ws_col ?: 80 };
}

void terminal_draw(const char *text, struct terminal_size size)
{
	fputs(GO_HOME, stdout);
	for (size_t row = 1; *text && row < size.rows; row++) {
		size_t length = strcspn(text, "\n"), shown = length;

		/* No character has more columns than bytes. Some terminals wrap in the last one. */
		if (shown >= size.columns)
			for (shown = size.columns - 1; shown && (text[shown] & 0xc0) == 0x80;)
				shown--;
		printf("%.*s" CLEAR_LINE "\n", (int)shown, text);
		text += length + !!text[length];
	}
	fputs(CLEAR_BELOW, stdout);
	fflush(stdout);
}
