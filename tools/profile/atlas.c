// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "firmware/memory.h"
#include "profile/atlas.h"
#include "util/alloc.h"

/* A larger program would take too long to read, and goes without its lines. */
#define MAX_PROGRAM_SIZE (16 << 20)

/* Not every name with "idle" in it: uart_wait_idle() is a good place to hang. */
static bool is_named_idle(const char *name)
{
	static const char * const patterns[] = {
		"*(_)?(*::)?(do|os|board|default|poll|prv|prvPassive)?(_)idle",
		"*idle?(_)@(loop|task|thread|hook|call)*",
		"*cpu_?(do_)idle*",
		"prvCheckTasksWaitingTermination",
		"vPortSuppressTicksAndSleep",
		"*(_)tx_thread_schedule?(_loop)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, FNM_EXTMATCH | FNM_CASEFOLD))
			return true;
	return false;
}

struct place atlas_find_address(const struct atlas *atlas, __u64 address)
{
	struct location at = atlas->images ? imageset_at(atlas->images, address) :
					     (struct location) {};
	const struct function *function = at.function;
	__u64 linked_at;

	if (!function)
		return (struct place) { .address = address };
	linked_at = address - at.image->bias;
	/* It then runs where it was loaded. */
	if (linked_at < function->start || linked_at >= function->end)
		linked_at -= function->code->load_address - function->code->start;
	return (struct place) {
		.address = address,
		.function = function->name,
		.start = address - (linked_at - function->start),
		.end = address + (function->end - linked_at),
		.image = at.image,
		.linked_at = linked_at,
	};
}

struct place atlas_find(struct atlas *atlas, const struct sample *sample)
{
	struct linux_place found = {};
	struct place place = {
		.address = sample->ip, .in_linux = true, .in_kernel = (__s64)sample->ip < 0,
		.in_idle_task = !sample->tid,
	};

	if (cpu_is_firmware_pid(sample->pid))
		return atlas_find_address(atlas, sample->ip);
	if (atlas->resolver)
		found = resolver_find(atlas->resolver, sample);
	place.thread = found.thread;
	place.program = found.program;
	if (found.function) {
		place.function = found.function->name;
		place.start = sample->ip - (found.linked_at - found.function->start);
		place.end = sample->ip + (found.function->end - found.linked_at);
		place.linked_at = found.linked_at;
	}
	return place;
}

static struct image *open_program(const char *path)
{
	struct image *image = checked(malloc(sizeof(*image)));
	struct stat status;

	if (!stat(path, &status) && status.st_size <= MAX_PROGRAM_SIZE && !image_open(image, path))
		return image;
	free(image);
	return NULL;
}

static void find_kernel_file(const struct atlas *atlas, struct place *place)
{
	for (const struct kernel_file *file = atlas->kernel_files; file; file = file->next)
		if (!strcmp(file->program, place->program) &&
		    kernel_file_locate(&place->linked_at, file, place->function, place->start,
				       place->address))
			place->dwarf = file->dwarf;
}

void atlas_find_image(struct atlas *atlas, struct place *place)
{
	struct atlas_program *program = atlas->programs;
	const struct function *function;

	if (place->in_kernel && place->function)
		find_kernel_file(atlas, place);
	if (!place->in_linux || !place->function || *place->program != '/')
		return;
	while (program->path && program->path != place->program)
		if (++program == atlas->programs + ATLAS_PROGRAMS)
			return;
	if (!program->path)
		*program = (struct atlas_program) { place->program, open_program(place->program) };
	if (!program->image)
		return;

	/* In a container, or after an upgrade, the path leads to another file. */
	function = image_function_at(program->image, place->linked_at);
	if (function && !strcmp(function->name, place->function) &&
	    place->linked_at - function->start == place->address - place->start &&
	    function->end - function->start == place->end - place->start)
		place->image = program->image;
}

struct source_frames place_source(const struct place *near, __u64 address)
{
	__u64 linked_at = near->linked_at + address - near->address;

	if (near->dwarf)
		return source_find_in_kernel(near->dwarf, near->function, linked_at);
	return near->image ? source_find(near->image, linked_at) : (struct source_frames) {};
}

bool atlas_is_idle(const struct atlas *atlas, const struct place *place)
{
	if (!place->function || (place->in_linux && !place->in_kernel))
		return false;
	if (!place->in_linux && atlas->idle_functions &&
	    atlas->idle_functions[imageset_at(atlas->images, place->address).number])
		return true;
	return is_named_idle(place->function);
}

static bool read_image(__u32 *word, const struct image *image, __u64 linked_at)
{
	for (size_t i = 0; i < image->code_count; i++) {
		const struct code *code = &image->code[i];

		if (code->bytes && linked_at >= code->start && linked_at < code->end &&
		    code->end - linked_at >= sizeof(*word)) {
			memcpy(word, code->bytes + (linked_at - code->start), sizeof(*word));
			return true;
		}
	}
	return false;
}

/* Firmware that runs at an address within its own memory is taken to run where it lies. */
static bool read_memory(__u32 *word, struct atlas *atlas, __u64 address)
{
	struct atlas_page *page = &atlas->page;
	__u64 offset = address % ATLAS_PAGE_SIZE;

	if (page->state == PAGE_UNREAD || page->address != address - offset) {
		page->address = address - offset;
		page->state = memory_read(atlas->pmu, false, page->address, page->words,
					  sizeof(page->words)) ? PAGE_UNREADABLE : PAGE_READ;
	}
	*word = page->words[offset / A64_SIZE];
	return page->state == PAGE_READ;
}

struct a64_instruction atlas_instruction(struct atlas *atlas, const struct place *near,
					 __u64 address)
{
	bool is_read;
	__u32 word;

	if (near->image)
		is_read = !near->image->is_32_bit &&
			  read_image(&word, near->image, near->linked_at + address - near->address);
	else
		is_read = atlas->pmu && !near->in_linux && read_memory(&word, atlas, address);
	return is_read ? a64_decode(le32toh(word), address) : (struct a64_instruction) {};
}

void atlas_refresh(struct atlas *atlas)
{
	atlas->page.state = PAGE_UNREAD;
	/* Over days, any number of programs come and go. */
	if (atlas->programs[ATLAS_PROGRAMS - 1].path)
		atlas_close(atlas);
}

void atlas_close(struct atlas *atlas)
{
	for (size_t i = 0; i < ATLAS_PROGRAMS; i++) {
		if (atlas->programs[i].image)
			image_close(atlas->programs[i].image);
		free(atlas->programs[i].image);
		atlas->programs[i] = (struct atlas_program) {};
	}
}
