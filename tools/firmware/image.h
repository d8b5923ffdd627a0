/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware's ELF file. Its addresses are those that the linker gave, without the bias. */
#ifndef TOOLS_FIRMWARE_IMAGE_H
#define TOOLS_FIRMWARE_IMAGE_H

#include "firmware/functions.h"

#define BUILD_ID_SIZE 16

/* A kept copy is known by this section, and gives this binding to what overlays share. */
#define COPY_NAMES_SECTION	".extpmu.strtab"
#define SHARED_BINDING		STB_WEAK

/* A file that perf reads in place of the image. */
struct kept_copy {
	/* From the recording's folder. NULL if there is no such copy. */
	char *path;
	__u8 build_id[BUILD_ID_SIZE];
};

enum { MAIN_COPY, OVERLAY_COPY, KEPT_COPIES };

struct image {
	const char *path;
	/* The address at which it runs, less the one at which it was linked. */
	__u64 bias;
	/* @debug is zeroed unless a separate debug file was found. */
	struct elf_file file, debug;
	/* From either file. NULL if it was built without -g. */
	Dwarf *dwarf;
	bool has_lines;
	/* Arm and Thumb code, with pointers of 4 bytes. */
	bool is_32_bit;
	/* Whether this is itself a kept copy. */
	bool is_copy;

	/* In the order of the table. */
	struct symbol *symbols;
	size_t symbol_count;
	/* These three are by address. Only sections of code can overlap. */
	struct code *code;
	size_t code_count;
	struct function *functions;
	size_t function_count;
	struct instructions *instructions;
	size_t instruction_count;

	/* imageset_keep() sets these. */
	struct kept_copy copies[KEPT_COPIES];
};

/* Refuses a file that could not name a sample. */
int image_open(struct image *image, const char *path);
void image_close(struct image *image);
/* Return: whichever of its files has the symbols, or the DWARF. */
const struct elf_file *image_symbol_file(const struct image *image);
const struct elf_file *image_dwarf_file(const struct image *image);
/* Return: NULL if @address is in no function. */
const struct function *image_function_at(const struct image *image, __u64 address);
/* Return: a function, variable or label of that raw name, global if possible, or NULL. */
const struct symbol *image_symbol(const struct image *image, const char *name);

#endif
