/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the symbols that a user's name stands for, or else saying what it could mean. */
#ifndef TOOLS_UTIL_SEARCH_H
#define TOOLS_UTIL_SEARCH_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_LISTED 20

struct candidate {
	const char *symbol;
	/* The program that has it, and the source file if it is local. Either may be NULL. */
	const char *program, *source;
	__u64 address;
	/* For the caller's own use. */
	size_t index;
};

/* Moves those that fit @typed to the front. Return: how many do. */
size_t search_fitting(struct candidate *candidates, size_t count, const char *typed);
/* Whether they are all one function of the source, or its clones. */
bool search_is_one_function(const struct candidate *candidates, size_t count);
/* The caller frees these two. Each of their lines has its newline in front. */
/* Return: a line with the names nearest to @typed, unless there are none. */
char *search_hints(const struct candidate *candidates, size_t count, const char *typed);
/* Return: a line for each, up to MAX_LISTED. */
char *search_list(const struct candidate *candidates, size_t count);

#endif
