// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: puts extpmu on the mock's clock. */

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"

/* How often a pause looks for a new order, in the host's time. */
#define LOOK_NS (2 * NS_PER_MS)

static void __attribute__((constructor)) attach(void)
{
	/* The command stays on the host's clock. */
	unsetenv("LD_PRELOAD");
	flock(clock_open(), LOCK_SH);
}

static struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec) { ns / NS_PER_SECOND, ns % NS_PER_SECOND };
}

static int host_poll(struct pollfd *fds, nfds_t count, uint64_t ns, const sigset_t *mask)
{
	struct timespec timeout = to_timespec(ns);

	return syscall(SYS_ppoll, fds, count, &timeout, mask, NSIG / 8);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = to_timespec(shared_clock->now_ns);
	return 0;
}

int usleep(useconds_t us)
{
	shared_clock->now_ns += us * 1000ULL;
	return 0;
}

/* The pause between two polls of the chip. */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
	uint64_t end = timeout ? shared_clock->now_ns + timeout->tv_sec * NS_PER_SECOND +
				 timeout->tv_nsec : 0;
	int ret = host_poll(fds, count, 0, mask);

	while (!ret) {
		uint64_t now = shared_clock->now_ns, next = MIN(end, shared_clock->limit_ns);

		if (timeout && now >= end)
			break;
		if (now < next)
			shared_clock->now_ns += next - now;
		else
			ret = host_poll(fds, count, LOOK_NS, mask);
	}
	return ret;
}

/* The wait for OpenOCD. That may only be slow, unless the test has left the file "hung". */
int poll(struct pollfd *fds, nfds_t count, int ms)
{
	int ret;

	do {
		ret = host_poll(fds, count, ms * NS_PER_MS, NULL);
	} while (!ret && unlink("hung"));
	return ret;
}
