/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware's ELF file. */
#ifndef TOOLS_FIRMWARE_H
#define TOOLS_FIRMWARE_H

#include <gelf.h>

#include "extpmu.h"

#define MAX_BUILD_ID 20
/* What the PC sample register reads as on a core that hides its PC in WFI. */
#define ASLEEP_IP 0xffffffffULL

struct function {
	__u64 start, end;
	const char *name;
};

struct firmware {
	const char *path;
	/* The file as it was when opened, whatever happens to it later. */
	Elf *elf;
	const char *image;
	size_t size;

	GElf_Phdr *code;
	size_t code_segments;
	struct function *functions;
	size_t function_count;

	__u8 digest[16], build_id[MAX_BUILD_ID];
	size_t build_id_size;
	/* Where firmware_keep() has put it, from the recording's folder. */
	char *kept_as;
};

/* firmware.c. Ends the program, with the reason, unless the file will do. */
void firmware_open(struct firmware *firmware, const char *path);
const struct function *firmware_function_at(const struct firmware *firmware, __u64 address);

/* keep.c */
int firmware_keep(struct firmware *firmware, const char *folder);

/* loaded.c. Warns if the memory at the load address holds other code. */
void firmware_compare_with_memory(const struct firmware *firmware);

#endif
