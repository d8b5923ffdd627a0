/* SPDX-License-Identifier: GPL-2.0 */
/* The names of functions, as perf report shows them and as users type them. */
#ifndef TOOLS_UTIL_NAMES_H
#define TOOLS_UTIL_NAMES_H

#include <stdbool.h>

/* Return: the demangled name, safe to print. The caller frees it, as with the next three. */
char *name_shown(const char *symbol);
/* Return: the name with its parameters or Rust's hash, which tell overloads apart. */
char *name_in_full(const char *symbol);
/* Return: the symbol from which the compiler made this one, such as f for f.constprop.0. */
char *name_before_cloning(const char *symbol);
/* Return: a symbol that every perf shows as @name, whichever demangler it was built with. */
char *name_for_perf(const char *name);
/* Whether the symbol is a piece that was split off a function, such as f.cold. */
bool name_is_fragment(const char *symbol);
/* Whether @typed is one of the ways to write the symbol, or the one that it is a clone of. */
bool name_fits(const char *typed, const char *symbol);
/* Like strsep() for commas, but not those within a name, as in Filter<float, 8>::step. */
char *name_next(char **list);
/* Adds @names to such a list, which is NULL at first. The caller frees it. */
void name_append(char **list, const char *names);

#endif
