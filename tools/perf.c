// SPDX-License-Identifier: GPL-2.0
/* Running stock perf, with no shell in between. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "extpmu.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static pid_t running_perf;
static bool stop_requested;

void perf_add(struct perf_run *perf, const char *arg)
{
	perf->argv = checked(reallocarray(perf->argv, perf->argc + 3, sizeof(*perf->argv)));
	if (!perf->argc)
		perf->argv[perf->argc++] = "perf";
	perf->argv[perf->argc++] = (char *)arg;
	perf->argv[perf->argc] = NULL;
}

void perf_add_all(struct perf_run *perf, char * const *args)
{
	while (*args)
		perf_add(perf, *args++);
}

/* SIGINT is the one signal on which both perf record and perf stat finish their work. */
static void stop_perf(int number)
{
	pid_t pid = __atomic_load_n(&running_perf, __ATOMIC_RELAXED);
	int error = errno;

	(void)number;
	__atomic_store_n(&stop_requested, true, __ATOMIC_RELAXED);
	if (pid)
		kill(pid, SIGINT);
	errno = error;
}

int open_kernel_log(void)
{
	int kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	lseek(kernel_log, 0, SEEK_END);
	return kernel_log;
}

void perf_start(struct perf_run *perf)
{
	struct sigaction action = { .sa_handler = stop_perf, .sa_flags = SA_RESTART };
	posix_spawnattr_t attributes;
	sigset_t held, usual;

	perf->kernel_log = open_kernel_log();

	/* Held until there is a process to pass them to. */
	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaddset(&held, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &held, &usual);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &action, NULL);

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &usual);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	fflush(NULL);
	errno = posix_spawnp(&perf->pid, "perf", NULL, &attributes, perf->argv, environ);
	if (errno)
		err(1, "cannot run perf, which must be on the PATH");
	posix_spawnattr_destroy(&attributes);

	__atomic_store_n(&running_perf, perf->pid, __ATOMIC_RELAXED);
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

/* perf can show only an error number, while the log has the cause and the remedy. */
void repeat_driver_messages(int kernel_log)
{
	char record[8192];
	ssize_t size;

	while ((size = read(kernel_log, record, sizeof(record) - 1)) > 0) {
		const char *message;

		record[size] = '\0';
		message = strstr(record, ";a53_pmu_") ?: strstr(record, ";mvp_") ?:
			  strstr(record, ";region: ");
		if (message)
			warnx("%.*s", (int)strcspn(message + 1, "\n"), message + 1);
	}
}

int perf_wait(struct perf_run *perf)
{
	int status;

	if (waitpid(perf->pid, &status, 0) < 0)
		err(1, "waiting for perf");
	__atomic_store_n(&running_perf, 0, __ATOMIC_RELAXED);
	free(perf->argv);
	/* perf stat forgets a signal once SIGCHLD follows it, and exits as usual. */
	perf->interrupted = WIFSIGNALED(status) ||
			    __atomic_load_n(&stop_requested, __ATOMIC_RELAXED);

	if (perf->kernel_log >= 0) {
		repeat_driver_messages(perf->kernel_log);
		close(perf->kernel_log);
	}

	/* perf ends by the signal that asked it to stop, which is no failure. */
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGINT ? 0 : 128 + WTERMSIG(status);
	return WEXITSTATUS(status);
}
