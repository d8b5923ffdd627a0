/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf is made for Linux's programs, and misreads much of what firmware's linkers write. So
 * it gets a copy of the image with the same code and DWARF, in which nothing is left to guess:
 *
 * - Its symbols are the image's functions, each with a type and a size. Their names are
 *   demangled, since each build of perf would do that in its own way. The linker's symbols
 *   are still there, as absolute ones, which perf passes over.
 * - perf turns an address into an offset by the segment that holds it, but turns it back by
 *   the section ".text". The copy has no section of that name, and its first segment makes
 *   every offset equal to its address. Both ways then agree, wherever the code is.
 * - Its build ID is its own, and it names no debug file, so perf reads no other file for it.
 *
 * What overlays share is mapped from a second copy that has no DWARF, since a line could
 * name only one of the candidates.
 */
#ifndef TOOLS_FIRMWARE_COPY_H
#define TOOLS_FIRMWARE_COPY_H

#include "firmware/image.h"

/* @copy is MAIN_COPY or OVERLAY_COPY. @fd is an empty file, open for reading too. */
int copy_write(__u8 build_id[BUILD_ID_SIZE], int fd, const struct image *image, int copy);

#endif
