// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "region/command.h"
#include "util/error.h"

#define SYSCALL_STOP (SIGTRAP | 0x80)

/* Return: the signal that the stopped command is owed, 0 if none, or an error. */
static int wait_for_stop(struct command *command, const struct trigger *trigger)
{
	int status;

	if (waitpid(command->pid, &status, 0) < 0)
		return fail("cannot wait for %s: %m", command->argv[0]);
	if (!WIFSTOPPED(status))
		return command_check_exec(command) ?:
		       fail("%s ended without itself loading %s; run that directly, or use --pid",
			    command->argv[0], trigger->file);
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

/* Return: 0 once the command has stopped for another reason than a signal, or an error. */
static int pass_on_signals(struct command *command, const struct trigger *trigger, int request)
{
	long owed;

	while ((owed = wait_for_stop(command, trigger)) > 0)
		ptrace(request, command->pid, NULL, owed);
	return owed;
}

/* Where data lies is known only after exec, or after the loader's mmap(). */
int command_run_until_mapped(struct command *command, bool *traced, struct trigger *trigger)
{
	int ret = 0;

	if (trigger->address)
		return 0;
	if (!*traced) {
		if (ptrace(PTRACE_SEIZE, command->pid, NULL,
			   PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL))
			return fail("cannot trace %s to find its data: %m", command->argv[0]);
		*traced = true;
		ret = command_release(command) ?: pass_on_signals(command, trigger, PTRACE_CONT);
	}

	while (!ret && !(ret = trigger_relocate(trigger, command->pid))) {
		ptrace(PTRACE_SYSCALL, command->pid, NULL, NULL);
		ret = pass_on_signals(command, trigger, PTRACE_SYSCALL);
	}
	return ret < 0 ? ret : 0;
}

void command_untrace(struct command *command)
{
	ptrace(PTRACE_DETACH, command->pid, NULL, NULL);
}
