/* SPDX-License-Identifier: GPL-2.0 */
/* The variables that could be tasks' blocks. They name a task whose own name is unknown. */
#ifndef TOOLS_FIRMWARE_BLOCKS_H
#define TOOLS_FIRMWARE_BLOCKS_H

#include "firmware/rtos.h"

struct blocks {
	const struct rtos *rtos;
	/* By their addresses at run time. */
	struct symbol *variables;
	size_t count;
};

void blocks_find(struct blocks *blocks, const struct rtos *rtos, const struct imageset *images);
void blocks_free(struct blocks *blocks);
/* Return: a name such as "logger" or "workers[2]", which the caller frees, or NULL. */
char *blocks_name(const struct blocks *blocks, __u64 address);

#endif
