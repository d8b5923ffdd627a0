// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/source.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

/* Deeper than any program nests its scopes. It bounds the search of a damaged file. */
#define MAX_DEPTH 256

struct search {
	Dwarf_Die unit;
	__u64 address;
	/* The inlined calls that hold the address, from the outermost. */
	Dwarf_Die calls[MAX_DEPTH];
	size_t call_count;
};

/* dwarf_addrdie() needs .debug_aranges, which clang leaves out. */
static bool find_unit(struct search *search, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &search->unit, NULL))
		if (dwarf_haspc(&search->unit, search->address) > 0)
			return true;
	return false;
}

/*
 * dwarf_getscopes() fails if an inlined function is defined in another unit, as after LTO.
 * Return: whether one of @parent's descendants holds the address.
 */
static bool find_calls(struct search *search, Dwarf_Die *parent, size_t depth)
{
	Dwarf_Die die;

	if (depth == MAX_DEPTH || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (dwarf_haspc(&die, search->address) > 0) {
			if (tag == DW_TAG_inlined_subroutine)
				search->calls[search->call_count++] = die;
			find_calls(search, &die, depth + 1);
			return true;
		}
		if ((tag == DW_TAG_namespace || tag == DW_TAG_structure_type) &&
		    find_calls(search, &die, depth + 1))
			return true;
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static void set_line(struct source_frame *frame, Dwarf_Die *unit, const char *file, int line)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: "";
	size_t length = strlen(folder);

	if (!file || line <= 0)
		return;
	/* As the compiler was given it. */
	if (length && !strncmp(file, folder, length) && file[length] == '/')
		file += length + 1;
	frame->file = printable(file);
	frame->line = line;
}

static void set_lines(struct source_frame *frame, struct search *search)
{
	Dwarf_Line *row = dwarf_getsrc_die(&search->unit, search->address);
	Dwarf_Files *files = NULL;
	int line = 0;

	dwarf_lineno(row, &line);
	set_line(frame, &search->unit, dwarf_linesrc(row, NULL, NULL), line);
	dwarf_getsrcfiles(&search->unit, &files, NULL);
	for (size_t i = search->call_count; i--;) {
		Dwarf_Die *call = &search->calls[i];

		frame->function = name_shown(symbol_name_in_dwarf(call) ?: "[unknown]");
		set_line(++frame, &search->unit,
			 dwarf_filesrc(files, number_in(call, DW_AT_call_file), NULL, NULL),
			 number_in(call, DW_AT_call_line));
	}
}

static struct source_frames list_frames(struct search *search, bool has_unit, const char *function)
{
	struct source_frames frames;

	if (has_unit)
		find_calls(search, &search->unit, 0);

	frames.count = search->call_count + 1;
	frames.at = checked(calloc(frames.count, sizeof(*frames.at)));
	frames.at[frames.count - 1].function = text_of("%s", function);
	if (has_unit)
		set_lines(frames.at, search);
	return frames;
}

struct source_frames source_find(const struct image *image, __u64 linked_at)
{
	const struct function *function = image_function_at(image, linked_at);
	struct search search = { .address = linked_at };
	bool has_unit;

	if (!function)
		return (struct source_frames) {};
	/* No sample tells which overlay's lines apply. */
	has_unit = image->dwarf && !function->is_shared && find_unit(&search, image->dwarf);
	return list_frames(&search, has_unit, function->name);
}

/* A kernel has thousands of units, so their index is worth a try. */
struct source_frames source_find_in_kernel(Dwarf *dwarf, const char *function, __u64 address)
{
	struct search search = { .address = address };

	if (!dwarf_addrdie(dwarf, address, &search.unit) && !find_unit(&search, dwarf))
		return (struct source_frames) {};
	return list_frames(&search, true, function);
}

void source_free(struct source_frames *frames)
{
	for (size_t i = 0; i < frames->count; i++) {
		free(frames->at[i].function);
		free(frames->at[i].file);
	}
	free(frames->at);
	*frames = (struct source_frames) {};
}
