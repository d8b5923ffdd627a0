// SPDX-License-Identifier: GPL-2.0
/* Starting the command only once its events are open. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "region.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

#define SYSCALL_STOP (SIGTRAP | 0x80)

static __noreturn void wait_then_exec(char **argv, int channel, const sigset_t *mask)
{
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(1);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(argv[0], argv);
	_exit(write(channel, &errno, sizeof(errno)) < 0 ? 1 : EXIT_CANNOT_RUN);
}

void command_prepare(struct command *command, char **argv, const sigset_t *mask)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		err(1, "socketpair");
	*command = (struct command) { .argv = argv, .pid = fork(), .channel = ends[0] };
	if (command->pid < 0)
		err(1, "cannot start %s", argv[0]);
	if (!command->pid) {
		close(ends[0]);
		wait_then_exec(argv, ends[1], mask);
	}
	close(ends[1]);
}

static void send_go(const struct command *command)
{
	if (send(command->channel, "", 1, MSG_NOSIGNAL) != 1)
		err(1, "cannot start %s", command->argv[0]);
}

/* A successful exec closes the channel. */
static void check_exec(const struct command *command)
{
	int error;

	if (read(command->channel, &error, sizeof(error)) != sizeof(error))
		return;
	errno = error;
	err(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s", command->argv[0]);
}

/* Return: the signal that the stopped command is owed, or 0. */
static long wait_for_stop(const struct command *command, const struct trigger *trigger)
{
	int status;

	if (waitpid(command->pid, &status, 0) < 0)
		err(1, "waiting for %s", command->argv[0]);
	if (!WIFSTOPPED(status)) {
		check_exec(command);
		errx(1, "%s ended without itself loading %s; run that directly, or use --pid",
		     command->argv[0], trigger->file);
	}
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

/* Where data lies is known only after exec, or after the loader's mmap(). */
void command_run_until_mapped(struct command *command, struct trigger *trigger)
{
	long owed;

	if (trigger->address)
		return;
	if (!command->traced) {
		if (ptrace(PTRACE_SEIZE, command->pid, NULL,
			   PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL))
			err(1, "cannot trace %s to find its data", command->argv[0]);
		command->traced = true;
		send_go(command);
		while ((owed = wait_for_stop(command, trigger)))
			ptrace(PTRACE_CONT, command->pid, NULL, owed);
	}

	for (owed = 0; owed || !trigger_relocate(trigger, command->pid);
	     owed = wait_for_stop(command, trigger))
		ptrace(PTRACE_SYSCALL, command->pid, NULL, owed);
}

void command_run(struct command *command)
{
	if (command->traced) {
		ptrace(PTRACE_DETACH, command->pid, NULL, NULL);
	} else {
		send_go(command);
		check_exec(command);
	}
}
