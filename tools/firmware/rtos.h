/* SPDX-License-Identifier: GPL-2.0 */
/* The RTOS in a core's images, as one of its CPUs sees it. */
#ifndef TOOLS_FIRMWARE_RTOS_H
#define TOOLS_FIRMWARE_RTOS_H

#include "firmware/rtos/type.h"
#include "firmware/variable.h"

/* Addresses at run time, from @start up to @end. */
struct code_span {
	__u64 start, end;
};

struct code_spans {
	struct code_span spans[MAX_RTOS_FUNCTIONS];
	size_t count;
};

struct rtos {
	const struct rtos_type *type;
	/* Which of the RTOS's CPUs this is, and how many it has. */
	size_t cpu, cpus;
	/* One that the firmware lacks has a size of 0, and no name. */
	struct variable variables[RTOS_VARIABLES];
	const char *names[RTOS_VARIABLES];

	__u64 block_size;
	/* Within a task's block. Its size is 0 if tasks have no names. */
	struct variable name;

	struct code_spans idle_code, interrupt_code;
	bool is_tickless;
	/* Whether its code has the manual's hook. */
	bool has_hook;
};

/* Return: whether the images seem to have an RTOS that we know. It needs no DWARF. */
bool rtos_is_present(const struct imageset *images);
/* Fails with the remedy if there is no RTOS that we know, or too little is known of it. */
int rtos_find(struct rtos *rtos, const struct catalogue *catalogue, size_t cpu);
bool code_spans_hold(const struct code_spans *code, __u64 address);

#endif
