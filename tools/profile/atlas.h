/* SPDX-License-Identifier: GPL-2.0 */
/* What is at the address of a sample that has just been taken: its function and its code. */
#ifndef TOOLS_PROFILE_ATLAS_H
#define TOOLS_PROFILE_ATLAS_H

#include "data/sample.h"
#include "firmware/a64.h"
#include "firmware/imageset.h"
#include "firmware/source.h"
#include "pmu/cpu.h"
#include "system/kernel-file.h"
#include "system/resolver.h"

#define ATLAS_PAGE_SIZE	4096
#define ATLAS_PROGRAMS	8

/* It starts zeroed, but for these fields, any of which may be NULL. */
struct atlas {
	const struct imageset *images;
	/* The functions that the user calls idle, by their number in @images. */
	const bool *idle_functions;
	/* The core in whose memory to find the instructions that no image has. */
	const struct cpu_pmu *pmu;
	/* For the samples of Linux. */
	struct resolver *resolver;
	const struct kernel_file *kernel_files;

	/* private: */
	struct atlas_program {
		/* The resolver's own pointer. */
		const char *path;
		/* NULL if the file is of no use. */
		struct image *image;
	} programs[ATLAS_PROGRAMS];
	struct atlas_page {
		enum { PAGE_UNREAD, PAGE_READ, PAGE_UNREADABLE } state;
		__u64 address;
		__u32 words[ATLAS_PAGE_SIZE / A64_SIZE];
	} page;
};

struct place {
	__u64 address;
	/* How many samples it has, if the caller has counted them. */
	__u64 samples;
	/* Whether it is in Linux or one of its programs, in the kernel, and in the idle task. */
	bool in_linux, in_kernel, in_idle_task;
	/* In Linux, these two are as in struct linux_place. */
	const char *thread, *program;
	/* Safe to print. If it is NULL, the rest is 0. */
	const char *function;
	/* The function's addresses at run time. */
	__u64 start, end;
	/* If an image has the address: that image, and the address that its linker gave. */
	const struct image *image;
	__u64 linked_at;
	/* In the kernel, this takes the place of the image. */
	Dwarf *dwarf;
};

struct place atlas_find(struct atlas *atlas, const struct sample *sample);
/* The same for an address of the firmware. */
struct place atlas_find_address(const struct atlas *atlas, __u64 address);
/* Gives a place in Linux its image, if it can. That lasts until the next atlas_refresh(). */
void atlas_find_image(struct atlas *atlas, struct place *place);
/* Return: as source_find(), for an @address in the same function as @near. */
struct source_frames place_source(const struct place *near, __u64 address);
/* Return: whether the place's function runs only when there is nothing to do. */
bool atlas_is_idle(const struct atlas *atlas, const struct place *place);
/* Return: the instruction at @address, in the same program as @near. */
struct a64_instruction atlas_instruction(struct atlas *atlas, const struct place *near,
					 __u64 address);
/* Forgets what it has read of the core's memory, which may have changed, and makes room. */
void atlas_refresh(struct atlas *atlas);
/* Closes the images that it has opened itself. */
void atlas_close(struct atlas *atlas);

#endif
