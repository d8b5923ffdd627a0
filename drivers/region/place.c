// SPDX-License-Identifier: GPL-2.0
/* Refusing a place in a file at which a uprobe's breakpoint would change the program. */

#include <linux/file.h>

#include "code.h"
#include "region.h"

static bool is_unsafe(struct file *file, loff_t offset, char *why)
{
	struct region_span found;

	if (!region_is_in_code(file, offset))
		return snprintf(why, REGION_OBJECTION_SIZE,
				"%#llx is not in the code of its file; give a file offset", offset);
	found = region_instruction_around(file, offset);
	if (found.start != offset)
		return snprintf(why, REGION_OBJECTION_SIZE,
				"%#llx is inside an instruction; the nearest ones start at %#llx and %#llx",
				offset, found.start, found.end);
	if (region_is_in_exclusive_sequence(file, offset))
		return snprintf(why, REGION_OBJECTION_SIZE,
				"%#llx lies between an exclusive load and its store, which a probe would make fail for ever",
				offset);
	return false;
}

/* Return: @why, with what is wrong with the trigger's address or outline; or NULL. */
const char *region_check_places(const struct region_trigger *trigger,
				char why[REGION_OBJECTION_SIZE])
{
	const struct region_outline *outline = trigger->outline;
	bool unsafe = false;
	struct file *file;
	int i;

	if (!trigger->file.dentry || (outline && outline->is_decoded))
		return NULL;
	file = dentry_open(&trigger->file, O_RDONLY | O_LARGEFILE, current_cred());
	if (IS_ERR(file))
		return "its file cannot be read";
	if (region_is_native(file)) {
		unsafe = is_unsafe(file, trigger->address, why);
		for (i = 0; !unsafe && outline && i < outline->count; i++)
			unsafe = outline->points[i].kind < REGION_COPY_CALL &&
				 is_unsafe(file, outline->points[i].offset, why);
	}
	fput(file);
	return unsafe ? why : NULL;
}
