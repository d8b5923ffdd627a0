// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "firmware/memory.h"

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

/* Return: how many of the instructions differ; 0 if they cannot be read. */
static size_t count_differences(const char *code, __u64 address, __u64 size)
{
	size_t offset = address % getpagesize(), differences = 0;
	char *memory;
	int fd;

	if (address % 4 || !is_reserved_memory(address, size))
		return 0;
	fd = open("/dev/mem", O_RDONLY | O_SYNC | O_CLOEXEC);
	if (fd < 0)
		return 0;
	memory = mmap(NULL, offset + size, PROT_READ, MAP_SHARED, fd, address - offset);
	close(fd);
	if (memory == MAP_FAILED)
		return 0;

	/* A word at a time: this is Device memory, where memcmp() could fault. */
	for (size_t i = 0; i + 4 <= size; i += 4) {
		__u32 word = __atomic_load_n((__u32 *)(memory + offset + i), __ATOMIC_RELAXED);

		differences += !!memcmp(&word, code + i, sizeof(word));
	}
	munmap(memory, offset + size);
	return differences;
}

size_t image_compare_with_memory(const struct image *image)
{
	size_t differences = 0;

	for (size_t i = 0; i < image->instruction_count; i++) {
		const struct instructions *span = &image->instructions[i];
		__u64 offset = span->start - span->code->start;

		differences += count_differences(span->code->bytes + offset,
						 image->bias + span->code->load_address + offset,
						 span->end - span->start);
	}
	return differences;
}
