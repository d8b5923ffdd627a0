// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/signals.h"

static struct sigaction usual_sigchld;
static sigset_t usual_mask;
static int signal_fd = -1;
static bool from_keyboard;

int signals_hold(void)
{
	static const int stop_signals[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU,
	};
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	struct sigaction action;
	sigset_t held;

	/* If it stayed ignored, the end of a child would go unseen. */
	sigaction(SIGCHLD, &by_default, &usual_sigchld);
	sigemptyset(&held);
	sigaddset(&held, SIGCHLD);
	/* Linux queues a blocked signal even if it is ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (!sigaction(stop_signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&held, stop_signals[i]);

	signal_fd = signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC);
	if (signal_fd < 0)
		return fail("cannot wait for signals: %m");
	sigaddset(&held, SIGPIPE);
	sigaddset(&held, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &held, &usual_mask);
	return 0;
}

void signals_restore(void)
{
	sigaction(SIGCHLD, &usual_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

enum wake signals_wait(int fd, __s64 ns)
{
	struct pollfd fds[] = { { signal_fd, POLLIN, 0 }, { fd, POLLIN, 0 } };
	const struct timespec timeout = { ns / NS_PER_SECOND, ns % NS_PER_SECOND };
	struct signalfd_siginfo signal;

	ppoll(fds, ARRAY_SIZE(fds), ns == FOR_EVER ? NULL : &timeout, NULL);
	/* The lowest number comes first, so Ctrl-C is seen before the SIGCHLD that it causes. */
	if (!fds[0].revents || read(signal_fd, &signal, sizeof(signal)) != sizeof(signal))
		return fds[1].revents ? WAKE_READABLE : WAKE_TIMEOUT;
	if (signal.ssi_signo == SIGCHLD)
		return WAKE_CHILD;
	from_keyboard = signal.ssi_code == SI_KERNEL &&
			(signal.ssi_signo == SIGINT || signal.ssi_signo == SIGQUIT);
	return WAKE_STOP;
}

bool signals_came_from_keyboard(void)
{
	return from_keyboard;
}
