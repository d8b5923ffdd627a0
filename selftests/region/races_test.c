// SPDX-License-Identifier: GPL-2.0
/* Opens, closes and removals against forks, exits and triggers. The kernel must stay silent. */

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <kselftest_harness.h>

#include "define.h"

#define ROUNDS 4

FIXTURE(race) {
	unsigned int *generations;
};

FIXTURE_VARIANT(race) {
	const char *kernel_function;
	bool on_data;
};

FIXTURE_VARIANT_ADD(race, user) {};
/* It runs in fork, just after the child has inherited the events. */
FIXTURE_VARIANT_ADD(race, kernel) { .kernel_function = "wake_up_new_task" };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(race, watchpoint) { .on_data = true };
#endif

FIXTURE_SETUP(race)
{
	self->generations = mmap(NULL, sizeof(*self->generations), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	srand(5);
}

FIXTURE_TEARDOWN(race)
{
}

static void *pass_and_a_half(void *unused)
{
	set_flag(1);
	pass(1);
	begin();
	return NULL;
}

static void breed(unsigned int *generations)
{
	pthread_t thread;

	setpgid(0, 0);
	for (;;) {
		pthread_create(&thread, NULL, pass_and_a_half, NULL);
		if (!fork()) {
			pass_and_a_half(NULL);
			_exit(0);
		}
		pass(1);
		pthread_join(thread, NULL);
		wait(NULL);
		__atomic_add_fetch(generations, 1, __ATOMIC_RELAXED);
	}
}

static void await_generations(unsigned int *generations, unsigned int more)
{
	unsigned int goal = __atomic_load_n(generations, __ATOMIC_RELAXED) + more;

	while (__atomic_load_n(generations, __ATOMIC_RELAXED) < goal)
		sleep_ms(10);
}

/* Return: whether all opened. perf refuses a sibling if it has just swapped the contexts. */
static bool open_all(int *fds, int id, pid_t victim, bool grouped)
{
	bool opened = true;

	fds[MODES] = event_open_on(source_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK),
				   victim, -1, -1);
	for (int mode = 0; mode < MODES; mode++) {
		fds[mode] = event_open_on(region_attr(id, mode), victim, -1,
					  grouped ? fds[MODES] : -1);
		opened &= fds[mode] >= 0;
	}
	return opened;
}

static void close_in_any_order(int *fds)
{
	for (int left = MODES + 1; left; left--) {
		int chosen = rand() % left;

		close(fds[chosen]);
		fds[chosen] = fds[left - 1];
		rmdir(region_file(""));
	}
}

TEST_F(race, fork_exit_and_close)
{
	const char *function = variant->kernel_function;
	struct trigger start = variant->on_data ? on_flag("write", "1") : in_code("exec", begin);

	for (int round = 0; round < ROUNDS; round++) {
		int id = function ? region_define(in_kernel("exec", function),
						  in_kernel("return", function)) :
				    region_define(start, in_code("return", pass));
		bool grouped = round % 2, opened;
		int fds[MODES + 1];
		pid_t victim = fork();

		if (!victim)
			breed(self->generations);
		await_generations(self->generations, 1);
		opened = open_all(fds, id, victim, grouped);
		EXPECT_TRUE(opened || grouped);
		await_generations(self->generations, 3);
		if (opened && !grouped)
			EXPECT_GT(event_count(fds[EXTPMU_REGION_PASSES]), 0);

		/* The events close under a family that lives, or one that is dying. */
		if (round % 4 < 2)
			kill(-victim, SIGKILL);
		close_in_any_order(fds);
		kill(-victim, SIGKILL);
		while (wait(NULL) > 0)
			;
		EXPECT_TRUE(!rmdir(region_file("")) || errno == ENOENT);
	}
}

TEST_HARNESS_MAIN
