// SPDX-License-Identifier: GPL-2.0-or-later
/* The kinds of core, after Arm's manuals and its published lists of events. */

#include "qemu/osdep.h"
#include "qemu/bitmap.h"
#include "qemu/cutils.h"
#include "a53-kinds.h"

/* No source confirms the PMU part of the Cortex-A55 or of the Neoverse N1. */
static const struct a53_kind kinds[] = {
	{
		"cortex-a35", 0xd04, 0x9da, false,
		"00-1b 1d-1e 60-61 73-75 77 7a 86-87 c0-c2 c4-cc d0-d2 e0-e8",
	},
	{
		"cortex-a53", 0xd03, 0x9d3, false,
		"00-1a 1d-1e 20 60-61 7a 86-87 c0-cc d0-d2 e0-e8",
	},
	{
		"cortex-a55", 0xd05, 0xd05, true,
		"00-1e 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-67 70-7a 86-87 a0 a2 c0-c7 c9-d6 e1-ec",
	},
	{
		"cortex-a57", 0xd07, 0x9d7, false,
		"00-05 08-0b 10-1e 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-7a 7c-7e 81-84 86-88 8a-91",
	},
	{
		"cortex-a72", 0xd08, 0x9d8, false,
		"00-05 08-0b 10-1e 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-7a 7c-7e 81-84 86-88 8a-91",
	},
	{
		"cortex-a76", 0xd0b, 0xd0b, true,
		"00-05 08-0b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7e 81-84 86-88 8a-91 a0",
	},
	/* For a core that the driver does not know. */
	{
		"neoverse-n1", 0xd0c, 0xd0c, true,
		"00-05 08-0b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a 7c-7e 81-84 86-88 8a-91 a0",
	},
};

const struct a53_kind *a53_find_kind(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return NULL;
}

void a53_list_events(const struct a53_kind *kind, unsigned long *bitmap)
{
	for (const char *text = kind->events; *text;) {
		unsigned long first, last;

		qemu_strtoul(text, &text, 16, &first);
		last = first;
		if (*text == '-')
			qemu_strtoul(text + 1, &text, 16, &last);
		bitmap_set(bitmap, first, last - first + 1);
	}
}
