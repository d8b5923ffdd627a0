// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "firmware/imageset.h"
#include "util/alloc.h"

int imageset_add(struct imageset *set, const char *path, __u64 bias)
{
	struct image image;
	int ret = image_open(&image, path);

	if (ret)
		return ret;
	image.bias = bias;
	set->images = grow_array(set->images, set->count, sizeof(image));
	set->images[set->count++] = image;
	set->function_count += image.function_count;
	return 0;
}

void imageset_close(struct imageset *set)
{
	for (size_t i = 0; i < set->count; i++)
		image_close(&set->images[i]);
	free(set->images);
	*set = (struct imageset) {};
}

struct location imageset_at(const struct imageset *set, __u64 address)
{
	size_t first = 0;

	for (size_t i = 0; i < set->count; first += set->images[i++].function_count) {
		const struct image *image = &set->images[i];
		const struct function *found = image_function_at(image, address);

		if (found)
			return (struct location) {
				image, found, first + (found - image->functions),
			};
	}
	return (struct location) { .number = set->function_count };
}

struct location imageset_function(const struct imageset *set, size_t number)
{
	size_t rest = number;

	for (size_t i = 0; i < set->count; rest -= set->images[i++].function_count) {
		const struct image *image = &set->images[i];

		if (rest < image->function_count)
			return (struct location) { image, &image->functions[rest], number };
	}
	return (struct location) { .number = set->function_count };
}
