/* SPDX-License-Identifier: GPL-2.0 */
/* From KIND:FILE:SYMBOL to the file offset or the address that the driver takes. */
#ifndef TOOLS_REGION_TRIGGER_H
#define TOOLS_REGION_TRIGGER_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct trigger {
	const char *kind, *data;
	bool is_data;
	/* NULL for the kernel, and for data at a fixed address. */
	const char *file;
	/* As the driver takes it. Data in a file has none until trigger_relocate(). */
	const char *address;
	unsigned int size;
	/* For data in a file: its distance from the file's first mapping. */
	__u64 from_base;
	/* For a return in a file: lines for the driver, on where the calls begin and end. */
	const char *outline;
	/* Which calls count, as a phrase, or NULL if all do. That of an end is the region's. */
	const char *covers;
};

/* Zero it and set its data first. @option is for the errors. */
int trigger_parse(struct trigger *trigger, const char *option, const char *text);
/* The same for a region's two, which may be a function's entry and return. */
int triggers_parse(struct trigger *start, struct trigger *end, const char *start_text,
		   const char *end_text);
/* From the entry of a function to its return. @text is [FILE:]NAME. */
int triggers_around_function(struct trigger *start, struct trigger *end, const char *text,
			     const char *default_file);
/* Return: 1 if the trigger has its address, 0 until @pid maps the file, or an error. */
int trigger_relocate(struct trigger *trigger, pid_t pid);

#endif
