/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up inputs: ELF files, with no cross compiler, and recordings, with no perf. */
#ifndef SELFTESTS_TOOL_UNIT_MAKE_H
#define SELFTESTS_TOOL_UNIT_MAKE_H

#include <stdio.h>

#include "data/sample.h"
#include "firmware/imageset.h"

#define LINK_ADDRESS 0x70000000

/* AArch64 code from LINK_ADDRESS on. The list ends with a function that has no name. */
void make_elf(const char *path, const struct function *functions);

/* Adds one of the images that the Makefile builds from firmware/. */
void add_firmware(struct imageset *images, const char *name, __u64 bias);

/* Event N of a made-up recording has the ID FIRST_ID + N. */
#define FIRST_ID 100

void put_sample(FILE *to, const struct sample *sample);
void make_recording(const char *path, const struct sample_event *events, size_t event_count,
		    const void *records, size_t size);

#endif
