// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "firmware/imageset.h"
#include "util/alloc.h"
#include "util/sorted.h"
#include "util/text.h"

/* A gap between two sections that is no longer than this is taken for padding. */
#define MAX_PADDING 64

struct ranges {
	struct range *at;
	size_t count;
};

/* Return: the index of the first range that ends after @address. */
static size_t first_after(const struct imageset *set, __u64 address)
{
	return count_keys_up_to(set->ranges, set->range_count, sizeof(struct range),
				offsetof(struct range, end), address);
}

static const struct range *find_overlap(const struct imageset *set, const struct range *range,
					bool with_load_addresses)
{
	for (size_t i = first_after(set, range->start);
	     i < set->range_count && set->ranges[i].start < range->end; i++)
		if (with_load_addresses || !set->ranges[i].is_load_address)
			return &set->ranges[i];
	return NULL;
}

/* It takes the place of those that it overlaps. */
static void insert(struct imageset *set, const struct range *range)
{
	size_t first = first_after(set, range->start), rest = first;

	while (rest < set->range_count && set->ranges[rest].start < range->end)
		rest++;
	set->ranges = grow_array(set->ranges, set->range_count, sizeof(*range));
	memmove(set->ranges + first + 1, set->ranges + rest,
		(set->range_count - rest) * sizeof(*range));
	set->ranges[first] = *range;
	set->range_count += 1 + first - rest;
}

static struct ranges ranges_of(const struct image *image, size_t index, bool as_loaded)
{
	const struct code *code_before = NULL;
	struct ranges ranges = {};
	struct range *last = NULL;

	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		const struct code *code = function->code;
		__u64 moved = as_loaded ? code->load_address - code->start : 0;
		const struct range range = {
			function->start + moved + image->bias, function->end + moved + image->bias,
			function->start, index, function->is_shared ? OVERLAY_COPY : MAIN_COPY,
			as_loaded,
		};

		if (as_loaded && (!moved || function->is_shared)) {
			last = NULL;
			continue;
		}
		if (last && last->copy == range.copy &&
		    last->start - last->linked_at == range.start - range.linked_at &&
		    (code == code_before || range.start - last->end <= MAX_PADDING)) {
			last->end = range.end;
		} else {
			ranges.at = grow_array(ranges.at, ranges.count, sizeof(range));
			last = &ranges.at[ranges.count++];
			*last = range;
		}
		code_before = code;
	}
	return ranges;
}

static int check_room(const struct imageset *set, const struct image *image,
		      const struct ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++) {
		const struct range *range = &ranges->at[i];
		const struct range *other = find_overlap(set, range, false);

		if (range->end <= range->start)
			return fail("with that offset, %s runs past the last address", image->path);
		if (other)
			return fail("%s and %s overlap at %#llx; %s",
				    set->images[other->image].path, image->path,
				    MAX(range->start, other->start),
				    "if one runs elsewhere, give it as FILE@+OFFSET");
	}
	return 0;
}

static int open_image(const struct imageset *set, struct image *image, const char *path)
{
	if (set->count == MAX_IMAGES)
		return fail("%s is one image too many: the limit is %d", path, MAX_IMAGES);
	return image_open(image, path);
}

static void append_image(struct imageset *set, const struct image *image)
{
	set->images = grow_array(set->images, set->count, sizeof(*image));
	set->images[set->count++] = *image;
	set->function_count += image->function_count;
}

int imageset_add(struct imageset *set, const char *path, __u64 bias)
{
	struct ranges running, loaded;
	struct image image;
	int ret = open_image(set, &image, path);

	if (ret)
		return ret;
	image.bias = bias;
	running = ranges_of(&image, set->count, false);
	loaded = ranges_of(&image, set->count, true);

	ret = check_room(set, &image, &running);
	if (ret) {
		image_close(&image);
	} else {
		append_image(set, &image);
		for (size_t i = 0; i < running.count; i++)
			insert(set, &running.at[i]);
		/* Once code has been copied, its load address is free for other code. */
		for (size_t i = 0; i < loaded.count; i++)
			if (loaded.at[i].start < loaded.at[i].end &&
			    !find_overlap(set, &loaded.at[i], true))
				insert(set, &loaded.at[i]);
	}
	free(running.at);
	free(loaded.at);
	return ret;
}

static bool parse_offset(__u64 *offset, const char *text)
{
	const char *digits = text + (*text == '+' || *text == '-');
	char *end;

	errno = 0;
	*offset = strtoull(text, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*digits) && !errno && !end[strspn(end, " \t\r\n")];
}

int imageset_add_option(struct imageset *set, const char *text)
{
	const char *at = strrchr(text, '@');
	const char *path = at ? strndupa(text, at - text) : text;
	__u64 bias;

	if (!at || !access(text, F_OK))
		return imageset_add(set, text, 0);
	if ((at[1] == '+' || at[1] == '-') && parse_offset(&bias, at + 1))
		return imageset_add(set, path, bias);
	if (access(path, F_OK))
		return imageset_add(set, text, 0);
	return fail_usage("'%s' is not an offset; write one as in %s@+0x800000", at + 1, path);
}

/* The first mapping may have been that of a load address, which a later one then shows. */
static void correct_bias(struct image *image, const struct range *range)
{
	const struct function *function = image_function_at(image, range->linked_at);
	__u64 bias = range->start - range->linked_at;

	if (function && bias + function->code->load_address - function->code->start == image->bias)
		image->bias = bias;
}

int imageset_add_mapping(struct imageset *set, const char *path, __u64 address, __u64 size,
			 __u64 offset)
{
	struct range range = { .start = address, .end = address + size };
	struct image image;

	if (range.end <= range.start)
		return fail("the recording maps %s at an impossible address", path);
	while (range.image < set->count && strcmp(set->images[range.image].path, path))
		range.image++;
	if (range.image == set->count) {
		if (open_image(set, &image, path))
			return -1;
		image.bias = image.is_copy ? address - offset : 0;
		append_image(set, &image);
	}
	/* Release 0.1.0 kept the ELF file as it was, and mapped it where it was linked. */
	range.linked_at = set->images[range.image].is_copy ? offset : address;
	correct_bias(&set->images[range.image], &range);
	insert(set, &range);
	return 0;
}

void imageset_close(struct imageset *set)
{
	for (size_t i = 0; i < set->count; i++)
		image_close(&set->images[i]);
	free(set->images);
	free(set->ranges);
	*set = (struct imageset) {};
}

struct location imageset_at(const struct imageset *set, __u64 address)
{
	struct location at = { .number = set->function_count };
	size_t index = first_after(set, address);
	const struct range *range;

	if (index == set->range_count || address < set->ranges[index].start)
		return at;
	range = &set->ranges[index];
	at.linked_at = address - range->start + range->linked_at;
	at.function = image_function_at(&set->images[range->image], at.linked_at);
	if (!at.function)
		return at;

	at.image = &set->images[range->image];
	at.number = at.function - at.image->functions;
	for (size_t i = 0; i < range->image; i++)
		at.number += set->images[i].function_count;
	return at;
}

struct location imageset_function(const struct imageset *set, size_t number)
{
	size_t rest = number;

	for (size_t i = 0; i < set->count; rest -= set->images[i++].function_count) {
		const struct image *image = &set->images[i];

		if (rest < image->function_count)
			return (struct location) { image, &image->functions[rest], number, 0 };
	}
	return (struct location) { .number = set->function_count };
}
