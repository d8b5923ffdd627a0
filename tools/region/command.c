// SPDX-License-Identifier: GPL-2.0
/* Running the command just until the address of its data is known. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "region/measure.h"

#define SYSCALL_STOP (SIGTRAP | 0x80)

/* Return: the signal that the stopped command is owed, or 0. */
static long wait_for_stop(struct command *command, const struct trigger *trigger)
{
	int status;

	if (waitpid(command->pid, &status, 0) < 0)
		err(1, "waiting for %s", command->argv[0]);
	if (!WIFSTOPPED(status)) {
		or_exit(command_check_exec(command));
		errx(1, "%s ended without itself loading %s; run that directly, or use --pid",
		     command->argv[0], trigger->file);
	}
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

/* Where data lies is known only after exec, or after the loader's mmap(). */
void command_run_until_mapped(struct command *command, bool *traced, struct trigger *trigger)
{
	long owed;

	if (trigger->address)
		return;
	if (!*traced) {
		if (ptrace(PTRACE_SEIZE, command->pid, NULL,
			   PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL))
			err(1, "cannot trace %s to find its data", command->argv[0]);
		*traced = true;
		or_exit(command_release(command));
		while ((owed = wait_for_stop(command, trigger)))
			ptrace(PTRACE_CONT, command->pid, NULL, owed);
	}

	for (owed = 0; owed || !trigger_relocate(trigger, command->pid);
	     owed = wait_for_stop(command, trigger))
		ptrace(PTRACE_SYSCALL, command->pid, NULL, owed);
}

void command_untrace(struct command *command)
{
	ptrace(PTRACE_DETACH, command->pid, NULL, NULL);
}
