// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/spawn.h"

void perf_add(struct perf_run *perf, const char *arg)
{
	perf->argv = checked(reallocarray(perf->argv, perf->argc + 4, sizeof(*perf->argv)));
	if (!perf->argc) {
		perf->argv[perf->argc++] = "perf";
		perf->argv[perf->argc++] = "--no-pager";
	}
	perf->argv[perf->argc++] = (char *)arg;
	perf->argv[perf->argc] = NULL;
}

void perf_add_all(struct perf_run *perf, char * const *args)
{
	while (*args)
		perf_add(perf, *args++);
}

/*
 * perf handles SIGINT and SIGTERM even if they were ignored, and the signals below
 * end it with its file half written. So it gets a session of its own, which the
 * signals for our terminal or process group do not reach, and those are blocked.
 */
int perf_start(struct perf_run *perf, int input)
{
	static const int fatal_signals[] = { SIGHUP, SIGPIPE, SIGQUIT, SIGXFSZ };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t blocked;
	int error;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaddset(&blocked, fatal_signals[i]);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &blocked);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);

	error = posix_spawnp(&perf->pid, "perf", &files, &attributes, perf->argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	free(perf->argv);
	errno = error;
	return error ? fail("cannot run perf, which must be on the PATH: %m") : 0;
}

bool perf_has_ended(const struct perf_run *perf)
{
	siginfo_t child = {};

	return !waitid(P_PID, perf->pid, &child, WEXITED | WNOHANG | WNOWAIT) && child.si_pid;
}

int perf_wait(struct perf_run *perf)
{
	int how;

	if (waitpid(perf->pid, &how, 0) < 0)
		return fail("cannot wait for perf: %m");
	/* perf finishes its work on these two, and then ends by the signal. */
	if (WIFSIGNALED(how) && WTERMSIG(how) != SIGINT && WTERMSIG(how) != SIGTERM)
		return fail("perf was ended by signal %d", WTERMSIG(how));
	if (WIFEXITED(how) && WEXITSTATUS(how))
		return fail("perf failed with status %d", WEXITSTATUS(how));
	return 0;
}
