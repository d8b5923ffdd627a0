/* SPDX-License-Identifier: GPL-2.0 */
/* The values of perf record's options. Each function returns whether @text is a usual one. */
#ifndef TOOLS_CMD_PERF_VALUES_H
#define TOOLS_CMD_PERF_VALUES_H

#include <linux/types.h>
#include <stdbool.h>
#include <time.h>

/* Above 0, in decimal or hexadecimal. */
bool perf_number(__u64 *number, const char *text);
/* From 0 to @most. */
bool perf_level(int *level, const char *text, int most);
/* In Hz, or "max". */
bool perf_frequency(__u64 *hz, const char *text);
/* Return: the most that the kernel allows. */
__u64 perf_max_frequency(void);
/* With one of the units B, K, M and G. */
bool perf_size(__u64 *bytes, const char *text);
/* Such a size, or a number of pages. It is rounded up to what the kernel takes. */
bool perf_ring_size(__u64 *bytes, const char *text);
/* In ms. */
bool perf_delay(__u64 *ns, const char *text);
bool perf_clock(clockid_t *clock, const char *text);

#endif
