/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what /proc says of a thread. None of this interrupts the CPU on which it runs. */
#ifndef TOOLS_SYSTEM_PROC_H
#define TOOLS_SYSTEM_PROC_H

#include <stdio.h>
#include <sys/types.h>

#include "data/make.h"

#define THREAD_NAME_SIZE 16

/* No code can run in a process for the first time, unless this changes. */
struct proc_marks {
	__u64 faults, code_start, stack_start;
};

struct proc_thread {
	char name[THREAD_NAME_SIZE];
	bool is_kernel;
	struct proc_marks marks;
};

struct proc_mapping {
	struct mapping mapping;
	ino_t inode;
};

/* Return: false if there is no such thread. */
bool proc_read_thread(struct proc_thread *thread, __u32 tid);
/* Return: how often a thread's process has called read(), or 0 if the kernel keeps no count. */
__u64 proc_count_reads(__u32 tid);
/*
 * Lists the executable mappings of a thread's process, by address. The caller frees them, and
 * their paths. Return: the open list, for proc_memory_lives(), or NULL.
 */
FILE *proc_read_mappings(struct proc_mapping **mappings, size_t *count, __u32 pid, __u32 tid);
/* Return: whether that process has neither ended nor called exec since the list was opened. */
bool proc_memory_lives(FILE *list);
/* Return: the mapped file, even if its path now leads to another one, or -1. */
int proc_open_mapped(const struct proc_mapping *mapped, __u32 tid);
/* Return: the ID that was last given to a process or a thread. */
__u32 proc_last_id(void);

#endif
