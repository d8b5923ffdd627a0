/* SPDX-License-Identifier: GPL-2.0 */
/* The call frame information that the compiler left in .debug_frame or .eh_frame. */
#ifndef TOOLS_FIRMWARE_FRAME_INFO_H
#define TOOLS_FIRMWARE_FRAME_INFO_H

#include "firmware/frame-rule.h"
#include "firmware/image.h"

struct frame_info {
	/* Either may be NULL. */
	Dwarf_CFI *debug_frame, *eh_frame;
};

void frame_info_open(struct frame_info *info, const struct image *image);
/* Return: false if there is none for that address. What is beyond us is unknown in @rule. */
bool frame_info_rule(struct frame_rule *rule, const struct frame_info *info, __u64 address);
void frame_info_close(struct frame_info *info);

#endif
