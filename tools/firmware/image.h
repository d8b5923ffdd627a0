/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware's ELF file. */
#ifndef TOOLS_FIRMWARE_IMAGE_H
#define TOOLS_FIRMWARE_IMAGE_H

#include <gelf.h>
#include <linux/types.h>
#include <stdbool.h>

#define MAX_BUILD_ID 20

/* With the addresses that the linker gave it. */
struct function {
	__u64 start, end;
	const char *name;
};

struct image {
	char *path;
	/* The address at which it runs, less the one at which it was linked. */
	__u64 bias;
	/* The file as it was when opened, whatever happens to it later. */
	Elf *elf;
	const char *bytes;
	size_t size;

	GElf_Phdr *code;
	size_t code_segments;
	/* By address. */
	struct function *functions;
	size_t function_count;
	bool has_lines;

	__u8 build_id[MAX_BUILD_ID];
	size_t build_id_size;
	/* Where image_keep() has put it, from the recording's folder. */
	char *kept_as;
};

/* Refuses a file that could not name a sample. */
int image_open(struct image *image, const char *path);
void image_close(struct image *image);
/* @address is one at run time. Return: NULL if it is in no function. */
const struct function *image_function_at(const struct image *image, __u64 address);

#endif
