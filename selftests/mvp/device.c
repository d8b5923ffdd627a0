// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "device.h"

struct device device_open(int number, size_t size)
{
	struct device device = { .number = number, .size = size };
	char path[32];

	snprintf(path, sizeof(path), "/dev/mvp%d", number);
	device.fd = open(path, O_RDWR | O_CLOEXEC);
	if (device.fd < 0)
		err(1, "cannot open %s", path);
	device.buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device.fd, 0);
	if (device.buffer == MAP_FAILED)
		err(1, "cannot map %zu bytes of %s", size, path);
	return device;
}

void device_close(struct device *device)
{
	if (!device->buffer)
		return;
	munmap(device->buffer, device->size);
	close(device->fd);
	device->buffer = NULL;
}

__u32 device_reserve(struct device *device, size_t size)
{
	size_t offset = roundup(device->used, sizeof(__u32));

	device->used = offset + size;
	if (device->used > device->size)
		errx(1, "a buffer of %zu bytes is too small", device->size);
	return offset;
}

int device_run(const struct device *device, struct extpmu_mvp_run *run)
{
	return ioctl(device->fd, EXTPMU_MVP_RUN, run) ? errno : 0;
}
