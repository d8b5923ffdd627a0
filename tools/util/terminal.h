/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A full-screen view on standard output, with only what a VT100 has. The one thing that it
 * changes is that keys come at once and have no echo. Exiting undoes that, as does every signal
 * that can be caught.
 */
#ifndef TOOLS_UTIL_TERMINAL_H
#define TOOLS_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

struct terminal_size {
	size_t rows, columns;
};

/* Return: whether standard output is a terminal that can be redrawn. */
bool terminal_can_draw(void);
/* Return: the descriptor from which to read keys, or -1 if there is none. */
int terminal_take_keys(void);
/* A serial console does not know its size, and is taken to have 24 rows of 80 columns. */
struct terminal_size terminal_size(void);
/* Replaces the screen with as much of @text as fits. The last row is left to the cursor. */
void terminal_draw(const char *text, struct terminal_size size);

#endif
