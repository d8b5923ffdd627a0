// SPDX-License-Identifier: GPL-2.0
/*
 * A Linux workload, which is built as programs and as libraries. It carries out its arguments:
 *
 *	poll		moves to CPU 2, at real-time priority
 *	work MS		in the function that FIRST or SECOND names, with no system call
 *	churn MS	works in the C library, with a page fault and a read now and then
 *	sleep MS
 *	thread MS	works in a new thread, named "helper"
 *	library FILE MS	loads that build of this file, works there, and unloads it
 *	exec PROGRAM	which gets the rest of the arguments
 */

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ISOLATED_CPU	2
#define PRIORITY	80

#ifdef FIRST
#define SECOND	never_runs
#define WORK	FIRST
#else
#define FIRST	never_runs
#define WORK	SECOND
#endif

/* Reading the counter is slow under emulation, and so are short loops. */
static __always_inline void work_for(long ms)
{
	unsigned long hz, start, now;

	asm volatile("mrs %0, cntfrq_el0; mrs %1, cntvct_el0" : "=r"(hz), "=r"(start));
	do {
		for (int turns = 100; turns--;)
			asm volatile(".rept 100; nop; .endr");
		asm volatile("mrs %0, cntvct_el0" : "=r"(now));
	} while (now - start < hz * ms / 1000);
}

__attribute__((noinline, used)) static void FIRST(long ms)
{
	work_for(ms);
}

__attribute__((noinline, used)) static void SECOND(long ms)
{
	work_for(ms);
}

void *work(void *ms)
{
	WORK(atol(ms));
	return NULL;
}

static void churn(long ms)
{
	static char text[1 << 16], pages[1 << 22];
	int zeros = open("/dev/zero", O_RDONLY);
	clock_t end = clock() + ms * CLOCKS_PER_SEC / 1000;

	for (char *page = pages; clock() < end; page += getpagesize()) {
		if (page >= pages + sizeof(pages) || read(zeros, page, 1) != 1)
			errx(1, "cannot read into a new page");
		for (int i = 0; i < 16; i++)
			if (memchr(text + i, 'x', sizeof(text) - i))
				abort();
	}
}

static void start_polling(void)
{
	cpu_set_t cpus = {};

	CPU_SET(ISOLATED_CPU, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { PRIORITY }))
		err(1, "cannot take CPU %d", ISOLATED_CPU);
}

static void *help(void *ms)
{
	pthread_setname_np(pthread_self(), "helper");
	return work(ms);
}

static void work_in_thread(char *ms)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, help, ms) || pthread_join(thread, NULL))
		errx(1, "cannot start a thread");
}

static void work_in_library(const char *path, char *ms)
{
	void *library = dlopen(path, RTLD_NOW);
	void *(*its_work)(void *ms) = library ? dlsym(library, "work") : NULL;

	if (!its_work)
		errx(1, "%s", dlerror());
	its_work(ms);
	dlclose(library);
}

int main(int argc, char **argv)
{
	for (char **word = argv + 1; *word; word++) {
		if (!strcmp(*word, "poll")) {
			start_polling();
		} else if (!strcmp(*word, "work")) {
			work(*++word);
		} else if (!strcmp(*word, "churn")) {
			churn(atol(*++word));
		} else if (!strcmp(*word, "sleep")) {
			usleep(1000 * atol(*++word));
		} else if (!strcmp(*word, "thread")) {
			work_in_thread(*++word);
		} else if (!strcmp(*word, "library")) {
			work_in_library(word[1], word[2]);
			word += 2;
		} else if (strcmp(*word, "exec") || execv(word[1], word + 1)) {
			err(1, "cannot carry out '%s'", *word);
		}
	}
	return 0;
}
