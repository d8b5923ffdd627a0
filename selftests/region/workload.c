// SPDX-License-Identifier: GPL-2.0
/* usage: workload [STEP N]... Takes the steps in order. */

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/perf.h"
#include "marks.h"

#define MAX_WAITERS 1000

/* The main thread holds it until it releases the waiters. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t waiters[MAX_WAITERS], breeder;
static unsigned int waiter_count;

static void *make_pass(void *ticks)
{
	pass((unsigned long)ticks);
	return NULL;
}

static void *make_pass_when_released(void *ticks)
{
	pthread_rwlock_rdlock(&gate);
	return make_pass(ticks);
}

static void in_thread(unsigned int ticks)
{
	pthread_t thread;

	pthread_create(&thread, NULL, make_pass, (void *)(unsigned long)ticks);
	pthread_join(thread, NULL);
}

static void in_child(unsigned int ticks)
{
	if (!fork()) {
		pass(ticks);
		_exit(0);
	}
	wait(NULL);
}

static void start_waiter(unsigned int ticks)
{
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_create(&waiters[waiter_count++], &small, make_pass_when_released,
		       (void *)(unsigned long)ticks);
}

static void start_crowd(unsigned int count)
{
	while (count--)
		start_waiter(1);
}

static void *add_waiters(void *count)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (access("attaching", F_OK))
		sleep_ms(1);
	for (unsigned long i = 0; i < (unsigned long)count; i++) {
		start_waiter(1);
		sleep_ms(1);
	}
	return NULL;
}

/* Once the file "attaching" exists, a thread adds a waiter each ms. */
static void start_breeder(unsigned int count)
{
	pthread_create(&breeder, NULL, add_waiters, (void *)(unsigned long)count);
}

static void release_waiters(unsigned int unused)
{
	if (breeder)
		pthread_join(breeder, NULL);
	pthread_rwlock_unlock(&gate);
	while (waiter_count)
		pthread_join(waiters[--waiter_count], NULL);
}

static void migrating_pass(unsigned int ticks)
{
	run_on_cpu(0);
	begin();
	tick(ticks - 1);
	run_on_cpu(1);
	tick(1);
	finish();
}

static void unfinished_pass(unsigned int ticks)
{
	begin();
	tick(ticks);
}

static void flagged_pass(unsigned int ticks)
{
	set_flag(1);
	tick(ticks - 1);
	set_flag(7);
	tick(1);
	set_flag(-2);
}

static void timed_passes(unsigned int passes)
{
	__u64 start = now_ns();

	for (unsigned int i = 0; i < passes; i++)
		pass(0);
	printf("%llu ns a pass\n", (now_ns() - start) / passes);
}

static void sleeping_pass(unsigned int ms)
{
	begin();
	sleep_ms(ms);
	finish();
}

/* One pass of each length from 1 to @passes, in no order. */
static void spin_ramp(unsigned int passes)
{
	for (unsigned int i = 0; i < passes; i++)
		spin(1 + i * 7919 % passes);
}

static void spin_once(unsigned int turns)
{
	spin(turns);
}

static void recurse_once(unsigned int depth)
{
	recurse(depth, NULL);
}

/* Makes the file "waiting", then sleeps until a signal has come. */
static void await_signal(unsigned int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fclose(fopen("waiting", "w"));
	sigwaitinfo(&set, NULL);
}

static void exit_with(unsigned int status)
{
	exit(status);
}

static void move_to(unsigned int cpu)
{
	run_on_cpu(cpu);
}

static const struct {
	const char *name;
	void (*take)(unsigned int number);
} steps[] = {
	{ "pass", pass }, { "thread", in_thread }, { "child", in_child },
	{ "waiter", start_waiter }, { "release", release_waiters }, { "migrate", migrating_pass },
	{ "unfinished", unfinished_pass }, { "flagged", flagged_pass }, { "timed", timed_passes },
	{ "spin", spin_once }, { "recurse", recurse_once }, { "await", await_signal },
	{ "exit", exit_with }, { "cpu", move_to }, { "sleep", sleeping_pass },
	{ "ramp", spin_ramp }, { "crowd", start_crowd }, { "breed", start_breeder },
	{}
};

int main(int argc, char **argv)
{
	pthread_rwlock_wrlock(&gate);
	for (argv++; *argv; argv += 2) {
		size_t i = 0;

		while (steps[i].name && strcmp(steps[i].name, argv[0]))
			i++;
		if (!steps[i].name || !argv[1])
			errx(2, "'%s' is no step, or lacks its number", argv[0]);
		steps[i].take(atoi(argv[1]));
	}
	return 0;
}
