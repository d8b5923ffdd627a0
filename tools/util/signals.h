/* SPDX-License-Identifier: GPL-2.0 */
/* Signals that would end the tool, turned into requests to finish the measurement. */
#ifndef TOOLS_UTIL_SIGNALS_H
#define TOOLS_UTIL_SIGNALS_H

#include <linux/types.h>
#include <stdbool.h>

#define FOR_EVER (-1)

enum wake {
	WAKE_TIMEOUT,
	WAKE_READABLE,
	/* A child process has changed state. */
	WAKE_CHILD,
	/* A signal such as SIGINT or SIGTERM, unless the tool started with it ignored. */
	WAKE_STOP,
};

/* From here on, those signals only wake signals_wait(), and a bad write only fails. */
int signals_hold(void);
/* In a child process, undoes signals_hold(). */
void signals_restore(void);
/* Waits for a signal, for @fd unless it is -1, or for @ns. */
enum wake signals_wait(int fd, __s64 ns);
/* Return: whether the last WAKE_STOP came from a key, and so went to the whole job. */
bool signals_came_from_keyboard(void);

#endif
