// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/affinity.h"
#include "util/ping.h"

/* The child may outlive us, and must not keep a reader of our output waiting. */
static void visit(int cpu, int priority)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { priority });
	affinity_pin(0, cpu);
	_exit(0);
}

/* Return: the process that has not got to that CPU in time, or else 0. */
static pid_t send_visitor(int cpu, int priority, int ms)
{
	bool answers;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return 0;
	child = fork();
	if (!child)
		visit(cpu, priority);
	close(ends[1]);
	/* The pipe closes when the child has got there and ended. */
	answers = poll(&(struct pollfd) { ends[0], POLLIN, 0 }, 1, ms);
	close(ends[0]);
	if (answers && child > 0)
		waitpid(child, NULL, 0);
	return answers ? 0 : child;
}

/* A CPU that is only busy with a real-time task still takes its interrupts. */
bool ping_cpu(int cpu, int ms)
{
	return cpu < 0 || cpu == sched_getcpu() ||
	       !send_visitor(cpu, sched_get_priority_max(SCHED_FIFO), ms);
}

bool ping_cpu_at(int cpu, int priority, int ms)
{
	pid_t waiting = send_visitor(cpu, priority, ms);

	if (waiting <= 0)
		return true;
	/* Even to die, it has to run. */
	kill(waiting, SIGKILL);
	sched_setscheduler(waiting, SCHED_OTHER, &(struct sched_param) {});
	affinity_pin(waiting, sched_getcpu());
	return false;
}
