// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/affinity.h"
#include "util/command.h"
#include "util/error.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_BY_SIGNAL	128

static void wait_then_exec(char **argv, int go, int exec_error)
{
	char byte;

	if (read(go, &byte, 1) != 1)
		_exit(1);
	signals_restore();
	affinity_restore();
	execvp(argv[0], argv);
	_exit(write(exec_error, &errno, sizeof(errno)) < 0 ? 1 : EXIT_CANNOT_RUN);
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* With pipes, because a small kernel may have no sockets. */
int command_prepare(struct command *command, char **argv)
{
	int go[2] = { -1, -1 }, exec_error[2] = { -1, -1 }, ret = 0;
	pid_t pid = -1;

	*command = (struct command) { .argv = argv, .go = -1, .exec_error = -1 };
	if (!argv[0])
		return 0;
	if (!pipe2(go, O_CLOEXEC) && !pipe2(exec_error, O_CLOEXEC))
		pid = fork();
	if (!pid) {
		close(go[1]);
		wait_then_exec(argv, go[0], exec_error[1]);
	}

	if (pid < 0) {
		ret = fail("cannot start %s: %m", argv[0]);
		close_end(&go[1]);
		close_end(&exec_error[0]);
	} else {
		command->pid = pid;
		command->go = go[1];
		command->exec_error = exec_error[0];
	}
	close_end(&go[0]);
	close_end(&exec_error[1]);
	return ret;
}

int command_release(struct command *command)
{
	int ret = 0;

	if (write(command->go, "", 1) != 1)
		ret = fail("cannot start %s: %m", command->argv[0]);
	close_end(&command->go);
	return ret;
}

/* A successful exec closes the pipe. */
int command_check_exec(struct command *command)
{
	int error;
	bool failed = read(command->exec_error, &error, sizeof(error)) == sizeof(error);

	close_end(&command->exec_error);
	if (!failed)
		return 0;
	errno = error;
	return fail_with(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %m",
			 command->argv[0]);
}

int command_run(struct command *command)
{
	return command->pid ? command_release(command) ?: command_check_exec(command) : 0;
}

enum wake command_wait(struct command *command, int fd, __s64 ns)
{
	enum wake wake = signals_wait(fd, ns);
	int how;

	if (wake != WAKE_CHILD)
		return wake;
	if (!command->pid || waitpid(command->pid, &how, WNOHANG) != command->pid)
		return WAKE_TIMEOUT;
	command->pid = 0;
	command->status = WIFSIGNALED(how) ? EXIT_BY_SIGNAL + WTERMSIG(how) : WEXITSTATUS(how);
	return WAKE_CHILD;
}

void command_stop(struct command *command)
{
	close_end(&command->go);
	close_end(&command->exec_error);
	if (command->pid && !signals_came_from_keyboard())
		kill(command->pid, SIGTERM);
}

void command_reap(struct command *command)
{
	while (command->pid && !waitpid(command->pid, NULL, WNOHANG))
		if (signals_wait(-1, FOR_EVER) == WAKE_STOP)
			break;
	command->pid = 0;
}
