/* SPDX-License-Identifier: GPL-2.0 */
/* What is particular to one RTOS. It is all names: offsets and sizes come from the firmware. */
#ifndef TOOLS_FIRMWARE_RTOS_TYPE_H
#define TOOLS_FIRMWARE_RTOS_TYPE_H

#include <linux/types.h>
#include <stdbool.h>

#define MAX_SPELLINGS		4
#define MAX_RTOS_FUNCTIONS	8

enum rtos_variable {
	/* Points to the running task's block. It is the only one that a firmware must have. */
	RTOS_CURRENT,
	/* Has a value from @least_at_start to @most_at_start until the scheduler starts. */
	RTOS_STARTED,
	/* Is not 0 while an interrupt handler runs. */
	RTOS_NESTING,
	/* Points to the idle task's block. */
	RTOS_IDLE,
	RTOS_TICK,
	RTOS_VARIABLES
};

struct rtos_type {
	const char *name;
	/* As variable_find_for_cpu() takes them. The first spelling that exists is used. */
	const char *variables[RTOS_VARIABLES][MAX_SPELLINGS];
	__u64 least_at_start, most_at_start;

	/* The type of a task's block, for when the pointer's type does not give it. */
	const char *block_types[MAX_SPELLINGS];
	/* The member that holds the task's name, or points to it. */
	const char *name_member;
	/* What the symbol of a static block starts with, if that says nothing of the task. */
	const char *block_prefix;

	/* A shell pattern for the idle task's usual name. NULL if idle time is in no task. */
	const char *idle_name;
	/* Functions that run only when the system is idle. */
	const char *idle_code[MAX_RTOS_FUNCTIONS];
	/* Functions that run only for an interrupt. The first runs outside RTOS_NESTING too. */
	const char *interrupt_code[MAX_RTOS_FUNCTIONS];

	/* A function that the firmware has only if its tick can pause. */
	const char *tickless_code;
	/* Whether the tick's count may lag in any case. */
	bool is_tickless;

	/* Whether an SMP build numbers its CPUs from 0, whichever cores it is given. */
	bool renumbers_cpus;
	/* The functions in which the manual's hook sets CONTEXTIDR, and how to add that hook. */
	const char *hook_code[MAX_SPELLINGS];
	const char *hook_advice;
};

/* Each has a file in this folder. */
extern const struct rtos_type freertos_type, zephyr_type, threadx_type;
#define RTOS_TYPES { &freertos_type, &zephyr_type, &threadx_type }

#endif
