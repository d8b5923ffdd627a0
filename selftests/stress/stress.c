// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

unsigned int amount(unsigned int brief, unsigned int full)
{
	return strcmp(getenv("STRESS") ?: "", "full") ? brief : full;
}

void seed(void)
{
	srandom(strtoul(getenv("STRESS_SEED") ?: "1", NULL, 0));
}

bool one_in(unsigned int chances)
{
	return random() % chances == 0;
}

__u64 random_word(void)
{
	return (__u64)random() << 33 ^ (__u64)random() << 16 ^ random();
}

int load_module(const char *name)
{
	char path[64];
	int fd, error;

	snprintf(path, sizeof(path), "/lib/modules/%s.ko", name);
	fd = open(path, O_RDONLY);
	error = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	close(fd);
	return error;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

/* A removed region lets go of the module from a workqueue. */
int unload_when_idle(const char *module)
{
	int error;

	for (int tries = 0; (error = unload_module(module)) == EWOULDBLOCK && tries < 1000; tries++)
		sleep_ms(10);
	return error == ENOENT ? 0 : error;
}
