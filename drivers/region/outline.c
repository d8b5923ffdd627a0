// SPDX-License-Identifier: GPL-2.0
/* What user space tells us of a function, from its symbols and a disassembler. */

#include <linux/slab.h>
#include <linux/string.h>

#include "region.h"

static const char * const point_names[] = {
	[REGION_ENTRY] = "entry",
	[REGION_OPEN_ENTRY] = "open_entry",
	[REGION_EXIT] = "exit",
	[REGION_JUMP] = "jump",
	[REGION_LOOP] = "loop",
	[REGION_COPY_START] = "copy_start",
	[REGION_COPY_END] = "copy_end",
	[REGION_COPY_SKIP] = "copy_skip",
	[REGION_COPY_CALL] = "copy_call",
	[REGION_CALLER] = "caller",
};

static int add_word(struct region_outline *outline, char *word)
{
	char *frame_text = strsep(&word, "=");
	const char *name = strsep(&frame_text, "/");
	int kind = match_string(point_names, ARRAY_SIZE(point_names), name);
	u64 number, frame = 0;

	if (!word || region_parse_number(word, &number))
		return -EINVAL;
	if (frame_text && (kind != REGION_CALLER || region_parse_number(frame_text, &frame) ||
			   frame > U32_MAX))
		return -EINVAL;
	if (kind >= 0) {
		if (outline->count == EXTPMU_REGION_POINT_LIMIT)
			return -E2BIG;
		outline->points[outline->count++] =
			(struct region_outline_point) { number, kind, frame };
	} else if (!strcmp(name, "length") && number <= U32_MAX) {
		outline->traits.length = number;
	} else if (!strcmp(name, "frame") && number <= U32_MAX) {
		outline->traits.frame = number;
	} else if (!strcmp(name, "goroutines") && number <= 1) {
		outline->traits.goroutines = number;
	} else if (!strcmp(name, "decoded") && number <= 1) {
		outline->is_decoded = number;
	} else {
		return -EINVAL;
	}
	return 0;
}

/* Return: a copy of @old, which may be NULL, with the words of @text added; or an error. */
struct region_outline *region_outline_extend(const struct region_outline *old, char *text)
{
	/* A word is no shorter than "exit=0" and its separator. */
	size_t most = (old ? old->count : 0) + strlen(text) / sizeof("exit=0") + 1;
	struct region_outline *outline = kvzalloc(struct_size(outline, points, most), GFP_KERNEL);
	char *word;
	int err = 0;

	if (!outline)
		return ERR_PTR(-ENOMEM);
	if (old) {
		*outline = *old;
		memcpy(outline->points, old->points, flex_array_size(old, points, old->count));
	}
	while (!err && (word = strsep(&text, " \t\r\n")))
		if (*word)
			err = add_word(outline, word);
	if (!err)
		return outline;
	kvfree(outline);
	return ERR_PTR(err);
}
