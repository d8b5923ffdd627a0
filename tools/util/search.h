/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the symbols that a user's name stands for, or else saying what it could mean. */
#ifndef TOOLS_UTIL_SEARCH_H
#define TOOLS_UTIL_SEARCH_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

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
/* Return: the names nearest to @typed, with commas between them. The caller frees them. */
char *search_hints(const struct candidate *candidates, size_t count, const char *typed);
/* Return: a line for each, with the newline in front. The caller frees them. */
char *search_list(const struct candidate *candidates, size_t count);

#endif
