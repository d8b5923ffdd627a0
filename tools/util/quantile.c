// SPDX-License-Identifier: GPL-2.0
/* Hoare's selection. For millions of values, qsort() takes seconds and a second array. */

#include <stdlib.h>
#include <sys/types.h>

#include "util/quantile.h"

__u64 quantile(__u64 *values, size_t count, unsigned int percent)
{
	ssize_t rank = percent ? (count * percent - 1) / 100 : 0, low = 0, high = count - 1;
	unsigned short seed[3] = {};

	while (low < high) {
		__u64 pivot = values[low + nrand48(seed) % (high - low + 1)];
		ssize_t up = low, down = high;

		while (up <= down) {
			while (values[up] < pivot)
				up++;
			while (values[down] > pivot)
				down--;
			if (up <= down) {
				__u64 value = values[up];

				values[up++] = values[down];
				values[down--] = value;
			}
		}
		if (rank > down)
			low = up;
		if (rank < up)
			high = down;
	}
	return values[rank];
}
