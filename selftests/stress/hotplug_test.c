// SPDX-License-Identifier: GPL-2.0
/* Opens, closes, forks and exits, while CPUs come and go. */

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <kselftest_harness.h>

#include "stress.h"

#define MAX_PMUS 8

struct progress {
	bool stop;
	unsigned int opens[MAX_PMUS];
};

/* The child keeps the event open after its parent has closed it, or exits first. */
static void churn(const struct pmu *pmu, const bool *stop, unsigned int *opens)
{
	prepare_pmu(pmu);
	while (!__atomic_load_n(stop, __ATOMIC_RELAXED)) {
		int fd = open_usual(pmu);
		pid_t child = fork();

		stir_pmu(pmu);
		ioctl(fd, one_in(2) ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_RESET, 0);
		if (!child)
			_exit(0);
		close(fd);
		waitpid(child, NULL, 0);
		__atomic_add_fetch(opens, fd >= 0, __ATOMIC_RELAXED);
	}
	_exit(0);
}

static bool all_have_opened(struct progress *progress, unsigned int times)
{
	for (int i = 0; pmus[i]; i++)
		if (__atomic_load_n(&progress->opens[i], __ATOMIC_RELAXED) < times)
			return false;
	return true;
}

static bool is_running(int fd)
{
	__u64 before = event_read(fd).running_ns;

	sleep_ms(20);
	return event_read(fd).running_ns > before;
}

TEST(open_close_fork_and_exit_race_with_hotplug)
{
	struct progress *progress = mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* A PC cannot do without its first CPU. */
	int first = access("/sys/devices/system/cpu/cpu0/online", W_OK) ? 1 : 0;
	unsigned int rounds = amount(2, 30);
	int cpus = get_nprocs(), status, failed = 0;
	int lasting[MAX_PMUS];

	seed();
	for (int i = 0; pmus[i]; i++)
		if (!fork())
			churn(pmus[i], &progress->stop, &progress->opens[i]);
	/* These have to move each time that their CPU goes. */
	for (int i = 0; pmus[i]; i++)
		if (!pmus[i]->per_task)
			lasting[i] = open_usual(pmus[i]);

	for (unsigned int i = 0; i < rounds || !all_have_opened(progress, rounds); i++) {
		int cpu = cpus > 1 ? first + i % (cpus - first) : -1;

		ASSERT_EQ(0, waitpid(-1, NULL, WNOHANG));
		if (cpu >= 0)
			set_cpu_online(cpu, false);
		sleep_ms(random() % 20);
		if (cpu >= 0)
			set_cpu_online(cpu, true);
	}

	__atomic_store_n(&progress->stop, true, __ATOMIC_RELAXED);
	while (wait(&status) > 0)
		failed |= status;
	EXPECT_EQ(0, failed);
	for (int i = 0; pmus[i]; i++)
		if (!pmus[i]->per_task)
			EXPECT_TRUE(is_running(lasting[i]));
	release_pmus();
}

TEST_HARNESS_MAIN
