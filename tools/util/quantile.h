/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_UTIL_QUANTILE_H
#define TOOLS_UTIL_QUANTILE_H

#include <linux/types.h>
#include <stddef.h>

/*
 * Changes the order of the values, of which there must be one at least.
 * Return: the least value that @percent of them do not exceed
 */
__u64 quantile(__u64 *values, size_t count, unsigned int percent);

#endif
