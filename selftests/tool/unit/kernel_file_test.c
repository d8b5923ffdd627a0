// SPDX-License-Identifier: GPL-2.0
/* The lines of Linux's code, from firmware/kernel.c as vmlinux and as a module. */

#include "check.h"
#include "profile/atlas.h"
#include "util/text.h"

#define RUNNING_TEXT 0xffff800012340000

static char *path_of(const char *name)
{
	return text_of("%s/%s", getenv("FIRMWARE"), name);
}

static struct place place_in(const struct kernel_file *file, const char *program, __u64 start)
{
	struct atlas atlas = { .kernel_files = file };
	struct place place = {
		.address = start + 1, .in_linux = true, .in_kernel = true, .program = program,
		.function = "stall", .start = start,
	};

	atlas_find_image(&atlas, &place);
	return place;
}

/* It is as if Linux ran that file, with stall() at @start. */
static void check_lines(const char *name, const char *program, __u64 start)
{
	__autofree char *path = path_of(name);
	struct kernel_file *file = kernel_file_open(path);
	struct source_frames frames;
	struct place place;

	CHECK(file);
	CHECK_FAILS(kernel_file_match(file), "is not the build of");
	file->program = text_of("%s", program);
	file->running_text = RUNNING_TEXT;

	place = place_in(file, program, start);
	frames = place_source(&place, place.address);
	CHECK_EQ(frames.count, 2);
	CHECK_HAS(frames.at[0].function, "poke");
	CHECK_HAS(frames.at[0].file, "kernel.c");
	CHECK_EQ(frames.at[0].line, 9);
	CHECK_HAS(frames.at[1].function, "stall");
	CHECK_EQ(frames.at[1].line, 20);
	CHECK(!place_in(file, "[other]", start).dwarf);
	source_free(&frames);
	kernel_file_close(file);
}

TEST(a_module_gives_its_lines_wherever_it_was_loaded)
{
	check_lines("module.ko", "[module]", RUNNING_TEXT - 0x5000);
}

TEST(so_does_the_kernel)
{
	__autofree char *path = path_of("vmlinux");
	struct elf_file file;
	struct symbol *symbols;
	__u64 start = RUNNING_TEXT;

	CHECK(!elf_file_open_linux(&file, path));
	for (size_t i = symbols_read(&symbols, &file, NULL); i--;) {
		start += strcmp(symbols[i].name, "stall") ? 0 : symbols[i].address;
		start -= strcmp(symbols[i].name, "_stext") ? 0 : symbols[i].address;
	}
	free(symbols);
	elf_file_close(&file);
	check_lines("vmlinux", "[kernel]", start);
}

TEST(other_files_are_not_linuxs)
{
	__autofree char *firmware = path_of("freertos.elf");

	write_text("text", "no ELF file\n");
	CHECK(!kernel_file_open(firmware) && !kernel_file_open("text"));
	CHECK(!kernel_file_open("absent") && !kernel_file_open("."));
}
