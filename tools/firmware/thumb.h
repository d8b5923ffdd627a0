/* SPDX-License-Identifier: GPL-2.0 */
/* The little that the tool needs to know of Thumb instructions. */
#ifndef TOOLS_FIRMWARE_THUMB_H
#define TOOLS_FIRMWARE_THUMB_H

#include "firmware/code.h"

/* Return: whether a direct call (BL) ends at @address. It then gives its @target. */
bool thumb_call_before(const struct code *code, __u64 address, __u32 *target);

#endif
