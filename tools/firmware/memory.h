/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stale build has functions at the right addresses, and gives a convincing but
 * wrong profile. Only the code in memory can expose it.
 */
#ifndef TOOLS_FIRMWARE_MEMORY_H
#define TOOLS_FIRMWARE_MEMORY_H

#include "firmware/image.h"

/* Return: how many words of code differ from those in memory, where that can be read. */
size_t image_compare_with_memory(const struct image *image);

#endif
