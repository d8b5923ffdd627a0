// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "terminal.h"

#define TIMEOUT_MS 2000

void terminal_open(struct terminal *terminal)
{
	if (!mkdir("/dev/pts", 0755) && mount("devpts", "/dev/pts", "devpts", 0, NULL))
		err(1, "cannot mount /dev/pts");
	if (openpty(&terminal->master, &terminal->slave, NULL, NULL, NULL) || setsid() < 0 ||
	    ioctl(terminal->slave, TIOCSCTTY, 0) ||
	    tcgetattr(terminal->slave, &terminal->usual_mode))
		err(1, "cannot open a terminal");
	signal(SIGHUP, SIG_IGN);
}

void terminal_run(struct terminal *terminal, const char * const *argv)
{
	const char *words[16] = { "extpmu" };

	for (int i = 0; argv[i]; i++)
		words[i + 1] = argv[i];
	tcflush(terminal->master, TCIFLUSH);
	terminal->pid = fork();
	if (terminal->pid)
		return;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit) {});
	signal(SIGTTOU, SIG_IGN);
	setpgid(0, 0);
	tcsetpgrp(terminal->slave, getpid());
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(terminal->slave, fd);
	execvpe(*words, (char **)words, (char *[]) { "TERM=vt100", NULL });
	err(1, "cannot run extpmu");
}

static int next_byte(const struct terminal *terminal)
{
	struct pollfd input = { terminal->master, POLLIN };
	unsigned char byte;

	return poll(&input, 1, TIMEOUT_MS) == 1 && read(input.fd, &byte, 1) == 1 ? byte : EOF;
}

bool terminal_next_screen(struct terminal *terminal)
{
	size_t length = 0, column = 0;
	int byte;

	terminal->rows = 0;
	terminal->widest_row = 0;
	while ((byte = next_byte(terminal)) != EOF && length + 1 < sizeof(terminal->screen)) {
		if (byte == '\033') {
			byte = next_byte(terminal) == '[' ? next_byte(terminal) : EOF;
			/* A screen goes home, clears each line's end, and then clears below. */
			if (byte != 'H' && byte != 'K')
				break;
		} else if (byte != '\r') {
			terminal->screen[length++] = byte;
			terminal->rows += byte == '\n';
			column = byte == '\n' ? 0 : column + 1;
			if (column > terminal->widest_row)
				terminal->widest_row = column;
		}
	}
	terminal->screen[length] = '\0';
	return byte == 'J';
}

void terminal_resize(struct terminal *terminal, int rows, int columns)
{
	if (ioctl(terminal->master, TIOCSWINSZ, &(struct winsize) { rows, columns }))
		err(1, "cannot resize the terminal");
}

void terminal_type(struct terminal *terminal, const char *keys)
{
	if (write(terminal->master, keys, strlen(keys)) < 0)
		err(1, "cannot type");
}

int terminal_wait(struct terminal *terminal)
{
	int status;

	if (waitpid(terminal->pid, &status, WUNTRACED) < 0)
		err(1, "cannot wait for extpmu");
	return status;
}

bool terminal_has_usual_mode(const struct terminal *terminal)
{
	struct termios mode = terminal->usual_mode;

	return !tcgetattr(terminal->slave, &mode) &&
	       !memcmp(&mode, &terminal->usual_mode, sizeof(mode));
}

long terminal_memory_kib(const struct terminal *terminal)
{
	char line[128];
	long kib = -1;
	FILE *status;

	sprintf(line, "/proc/%d/smaps_rollup", terminal->pid);
	status = fopen(line, "r");
	while (status && fgets(line, sizeof(line), status) &&
	       sscanf(line, "Anonymous: %ld", &kib) < 1)
		continue;
	if (kib < 0)
		errx(1, "cannot find the memory of extpmu");
	fclose(status);
	return kib;
}
