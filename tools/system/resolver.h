/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample of a core that Linux runs to its thread, program and function. */
#ifndef TOOLS_SYSTEM_RESOLVER_H
#define TOOLS_SYSTEM_RESOLVER_H

#include <time.h>

#include "data/file.h"

/* A function of a program, a library, a module or the kernel. It lasts as long as its resolver. */
struct linux_function {
	/* From 0, in the order in which the resolver first met them. */
	size_t number;
	/* As perf report shows it. It is safe to print. */
	char *name;
	/* For name_fits(). */
	const char *symbol;
	/* As its file was linked. For the kernel and modules, as they run. */
	__u64 start, end;
};

/* Whatever is not known for sure is NULL. */
struct linux_place {
	/*
	 * It is safe to print. The idle task is "swapper". From a file, a name always has the
	 * same pointer, which lasts as long as the resolver. Live, it lasts until the next call.
	 */
	const char *thread;
	bool is_idle;
	/* A path, or "[kernel]", "[MODULE]" or "[vdso]". It lasts, but is not safe to print. */
	const char *program;
	/* The address within that program, in the terms of a function's start. */
	__u64 linked_at;
	const struct linux_function *function;
};

struct resolver;

/*
 * For samples that come straight from a ring, with times of @clock. Names come from /proc,
 * which sends the core nothing. A process's samples get them only from between two
 * looks there, so drain the ring every few milliseconds.
 */
struct resolver *resolver_open_live(clockid_t clock);
/* For the samples of a recording, in any order. */
int resolver_open_file(struct resolver **resolver, const struct data_file *file);
/* The sample needs its address, task and time. One of firmware gets an empty place. */
struct linux_place resolver_find(struct resolver *resolver, const struct sample *sample);
/* Return: what a live resolver follows the processes with, for system/narrator.h. */
struct processes *resolver_processes(const struct resolver *resolver);
void resolver_close(struct resolver *resolver);

#endif
