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
	/* On an end: which calls count, as a phrase, or NULL if all do. */
	const char *covers;
};

/* @option is for the errors. */
int trigger_parse(struct trigger *trigger, const char *option, const char *text);
/* Return: 1 if the trigger has its address, 0 until @pid maps the file, or an error. */
int trigger_relocate(struct trigger *trigger, pid_t pid);

#endif
