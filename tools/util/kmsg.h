/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the kernel's log. */
#ifndef TOOLS_UTIL_KMSG_H
#define TOOLS_UTIL_KMSG_H

#include <stdbool.h>

struct kmsg {
	int fd;
	/* The current message's level, as in syslog.h, and its first line. */
	int level;
	const char *text;

	/* private: */
	char record[8192];
};

/* If this user may not read the log, it seems empty. */
void kmsg_open(struct kmsg *log, bool from_now_on);
/* Return: false if there is no further message yet. */
bool kmsg_next(struct kmsg *log);
void kmsg_close(struct kmsg *log);

#endif
