/* SPDX-License-Identifier: GPL-2.0 */
/* All the places where a function's calls begin and end, for the driver's "outline" file. */
#ifndef TOOLS_REGION_OUTLINE_H
#define TOOLS_REGION_OUTLINE_H

#include "region/inlined.h"
#include "region/symbol.h"

/* The caller frees the two strings. */
struct outline {
	/* One place where calls begin: the function itself, if it has any code of its own. */
	__u64 address;
	/* Each line fits in one write. */
	char *text;
	/* Which calls it covers, as a phrase. NULL if it covers all. */
	char *covers;
};

/* @function may be empty if there are @copies. @name is for the errors. */
int outline_make(struct outline *outline, const struct program *program, const char *name,
		 const struct function_symbols *function, const struct inlined_copies *copies);

#endif
