// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/ping.h"

/* The child may outlive us, and must not keep a reader of our output waiting. */
static void visit(int cpu)
{
	const struct sched_param first = { sched_get_priority_max(SCHED_FIFO) };
	cpu_set_t cpus = {};

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	CPU_SET(cpu, &cpus);
	/* A CPU that is only busy with a real-time task still takes its interrupts. */
	sched_setscheduler(0, SCHED_FIFO, &first);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	_exit(0);
}

bool ping_cpu(int cpu, int ms)
{
	bool answers;
	int ends[2];
	pid_t child;

	if (cpu < 0 || cpu == sched_getcpu() || pipe2(ends, O_CLOEXEC))
		return true;
	child = fork();
	if (!child)
		visit(cpu);
	close(ends[1]);
	/* The pipe closes when the child has got there and ended. */
	answers = poll(&(struct pollfd) { ends[0], POLLIN, 0 }, 1, ms);
	close(ends[0]);
	if (answers && child > 0)
		waitpid(child, NULL, 0);
	return answers;
}
