// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"

struct shared_clock *shared_clock;

int clock_open(void)
{
	int fd = open("clock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || ftruncate(fd, sizeof(*shared_clock)))
		err(1, "clock");
	shared_clock = mmap(NULL, sizeof(*shared_clock), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared_clock == MAP_FAILED)
		err(1, "clock");
	return fd;
}
