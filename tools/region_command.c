// SPDX-License-Identifier: GPL-2.0
/* Starting the command only once its events are open. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "region.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

#define SYSCALL_STOP (SIGTRAP | 0x80)

static __noreturn void wait_then_exec(char **argv, int go, int exec_error, const sigset_t *mask)
{
	char byte;

	if (read(go, &byte, 1) != 1)
		_exit(1);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(argv[0], argv);
	_exit(write(exec_error, &errno, sizeof(errno)) < 0 ? 1 : EXIT_CANNOT_RUN);
}

/* With pipes, because a small kernel may have no sockets. */
void command_prepare(struct command *command, char **argv, const sigset_t *mask)
{
	int go[2], exec_error[2];

	if (pipe2(go, O_CLOEXEC) || pipe2(exec_error, O_CLOEXEC))
		err(1, "pipe");
	*command = (struct command) {
		.argv = argv,
		.pid = fork(),
		.go = go[1],
		.exec_error = exec_error[0],
	};
	if (command->pid < 0)
		err(1, "cannot start %s", argv[0]);
	if (!command->pid) {
		close(go[1]);
		wait_then_exec(argv, go[0], exec_error[1], mask);
	}
	close(go[0]);
	close(exec_error[1]);
}

/* The caller holds SIGPIPE. */
static void send_go(const struct command *command)
{
	if (write(command->go, "", 1) != 1)
		err(1, "cannot start %s", command->argv[0]);
}

/* A successful exec closes the pipe. */
static void check_exec(const struct command *command)
{
	int error;

	if (read(command->exec_error, &error, sizeof(error)) != sizeof(error))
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
