// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/kmsg.h"

void kmsg_open(struct kmsg *log, bool from_now_on)
{
	log->fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (from_now_on)
		lseek(log->fd, 0, SEEK_END);
}

/* A record is "LEVEL,MORE FIELDS;TEXT\n". */
bool kmsg_next(struct kmsg *log)
{
	ssize_t size;

	/* EPIPE says that older messages were overwritten. */
	do {
		size = read(log->fd, log->record, sizeof(log->record) - 1);
	} while (size < 0 && errno == EPIPE);
	if (size <= 0)
		return false;

	log->record[size] = '\0';
	log->record[strcspn(log->record, "\n")] = '\0';
	log->level = atoi(log->record);
	log->text = strchrnul(log->record, ';');
	log->text += *log->text == ';';
	return true;
}

void kmsg_close(struct kmsg *log)
{
	if (log->fd >= 0)
		close(log->fd);
}
