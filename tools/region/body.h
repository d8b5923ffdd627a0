/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that can run in one call of a function, its cold parts included. */
#ifndef TOOLS_REGION_BODY_H
#define TOOLS_REGION_BODY_H

#include "region/program.h"

struct body {
	/* By address. */
	struct instruction *at;
	size_t count;
	/* Whether all of them are surely instructions, so that a breakpoint does no harm. */
	bool is_certain;
	/* Whether control leaves them only by a call, a return or a jump. */
	bool is_whole;
	/* Whether no branch leads to some: the cases of a switch, or handlers of exceptions. */
	bool has_orphans;
};

/* The caller frees @at. */
struct body body_read(const struct program *program, __u64 entry);
/* Return: NULL unless one of its instructions starts at @address. */
const struct instruction *body_at(const struct body *body, __u64 address);

#endif
