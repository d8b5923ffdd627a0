// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <extpmu/a53.h>

#include "firmware/memory.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

/* The driver knows it from the memory-region of the PMU's node. */
static bool memory_is_known(const struct cpu_pmu *pmu)
{
	__autofree char *range = read_line("%s/memory", pmu->path);

	return range && *range;
}

static int read_through_driver(const struct cpu_pmu *pmu, bool cached, __u64 address, void *to,
			       size_t size)
{
	__autofree char *path = text_of("/dev/%s", basename(pmu->path));
	int fd = open(path, O_RDONLY | O_CLOEXEC), ret = 0;

	if (fd < 0)
		return fail("cannot open %s: %m", path);
	if (ioctl(fd, EXTPMU_A53_SET_MAPPING, cached ? EXTPMU_A53_CACHED : EXTPMU_A53_UNCACHED))
		ret = fail("cannot read %s: %m", path);
	if (!ret && !read_at(fd, address, to, size))
		ret = fail("%#llx-%#llx is not in the memory-region of the core's device-tree node",
			   address, address + size - 1);
	close(fd);
	return ret;
}

/* Anything but memory that was set aside from Linux could be a device. */
static bool is_reserved_memory(__u64 start, __u64 size)
{
	FILE *iomem = fopen("/proc/iomem", "re");
	bool reserved = false;
	char line[256], name[16];
	__u64 first, last;

	while (iomem && fgets(line, sizeof(line), iomem))
		if (line[0] != ' ' && sscanf(line, "%llx-%llx : %15s", &first, &last, name) == 3)
			reserved |= !strcmp(name, "reserved") && first <= start && start <= last &&
				    size - 1 <= last - start;
	if (iomem)
		fclose(iomem);
	return reserved;
}

static bool read_dev_mem(__u64 address, char *to, size_t size)
{
	size_t offset = address % getpagesize();
	int fd = open("/dev/mem", O_RDONLY | O_SYNC | O_CLOEXEC);
	char *memory;

	if (fd < 0)
		return false;
	memory = mmap(NULL, offset + size, PROT_READ, MAP_SHARED, fd, address - offset);
	close(fd);
	if (memory == MAP_FAILED)
		return false;

	/* This is Device memory, where memcpy() could fault. */
	for (size_t i = 0; i < size; i++)
		to[i] = __atomic_load_n(memory + offset + i, __ATOMIC_RELAXED);
	munmap(memory, offset + size);
	return true;
}

int memory_read(const struct cpu_pmu *pmu, bool cached, __u64 address, void *to, size_t size)
{
	if (memory_is_known(pmu))
		return read_through_driver(pmu, cached, address, to, size);
	if (!cached && is_reserved_memory(address, size) && read_dev_mem(address, to, size))
		return 0;
	return fail("the core's device-tree node has no memory-region");
}
