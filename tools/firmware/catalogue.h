/* SPDX-License-Identifier: GPL-2.0 */
/* The variables and structures that the DWARF of a core's images describes, by name. */
#ifndef TOOLS_FIRMWARE_CATALOGUE_H
#define TOOLS_FIRMWARE_CATALOGUE_H

#include "firmware/imageset.h"

struct catalogue_entry {
	const char *name;
	const struct image *image;
	Dwarf_Die die;
	/* For a variable: where it is at run time. */
	__u64 address;
	enum { IS_IN_MEMORY, IS_DECLARED, IS_OPTIMISED_OUT, IS_TYPE } kind;
};

struct catalogue {
	const struct imageset *images;
	struct catalogue_entry *entries;
	size_t count;
};

/* It lasts while @images is unchanged. */
void catalogue_open(struct catalogue *catalogue, const struct imageset *images);
void catalogue_close(struct catalogue *catalogue);

/* Finds a global or a static. @name may start with its file, function or namespace, and "::". */
int catalogue_variable(struct catalogue_entry *found, const struct catalogue *catalogue,
		       const char *name);
/* Return: whether there is a complete structure of that name, or a typedef of one. */
bool catalogue_structure(Dwarf_Die *found, const struct catalogue *catalogue, const char *name);
/* Gets the type of @die, without its typedefs and qualifiers. Return: false for void. */
bool die_type(Dwarf_Die *type, Dwarf_Die *die);

#endif
