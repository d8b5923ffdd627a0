/* SPDX-License-Identifier: GPL-2.0 */
/* An open /dev/mvpN, with its buffer. */
#ifndef SELFTESTS_MVP_DEVICE_H
#define SELFTESTS_MVP_DEVICE_H

#include <stddef.h>

#include "program.h"

struct device {
	int number, fd;
	void *buffer;
	size_t size, used;
};

/* These two end the program with a message if they fail. */
struct device device_open(int number, size_t size);
/* Return: the offset of a new part of the buffer. */
__u32 device_reserve(struct device *device, size_t size);

void device_close(struct device *device);
/* Return: 0 or an errno. */
int device_run(const struct device *device, struct extpmu_mvp_run *run);

#endif
