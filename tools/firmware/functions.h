/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one place that decides which function holds an address. Symbols can coincide, nest
 * or have no size. The functions made from them have an end, and never overlap.
 */
#ifndef TOOLS_FIRMWARE_FUNCTIONS_H
#define TOOLS_FIRMWARE_FUNCTIONS_H

#include "firmware/code.h"

struct function {
	__u64 start, end;
	/* As perf report shows it. It is safe to print. */
	char *name;
	/* NULL if no one symbol names it. */
	const struct symbol *symbol;
	const struct code *code;
	/* Whether overlays share these addresses. @name then lists the candidates. */
	bool is_shared;
};

/* Bytes that are known to be instructions, and that no overlay shares. */
struct instructions {
	__u64 start, end;
	const struct code *code;
};

/* Return: how many there are in *@functions, by address, or an error. */
ssize_t functions_find(struct function **functions, const struct code *code, size_t count);
void functions_free(struct function *functions, size_t count);
/* Return: how many spans there are in *@spans, which the caller frees. */
size_t functions_instructions(struct instructions **spans, const struct function *functions,
			      size_t count);

#endif
