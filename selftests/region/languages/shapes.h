/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_REGION_LANGUAGES_SHAPES_H
#define SELFTESTS_REGION_LANGUAGES_SHAPES_H

long untyped(long ticks);
long has_data(void);
long counted(long turns);
long before_an_atomic(int (*callee)(void));

/* A function that calls its argument, and that works wherever it is copied to. */
extern const char generated_start[], generated_end[];

#endif
