/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that firmware and debuggers write into code, or replace, as it runs. */
#ifndef TOOLS_FIRMWARE_PATCHES_H
#define TOOLS_FIRMWARE_PATCHES_H

#include <stdbool.h>
#include <stddef.h>

enum instruction_set { SET_A64, SET_A32, SET_THUMB };

/* @bytes has at least two. */
size_t instruction_size(enum instruction_set set, const char *bytes);
/* Whether the @size bytes start with a no-op, a jump, a call, a return or a breakpoint. */
bool instruction_is_patch(enum instruction_set set, const char *bytes, size_t size);

#endif
