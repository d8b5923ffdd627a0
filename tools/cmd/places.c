// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "cmd/places.h"
#include "firmware/source.h"
#include "util/alloc.h"
#include "util/text.h"

static char *frame_text(const struct source_frame *frame)
{
	if (!frame->file)
		return text_of("%s", frame->function);
	return text_of("%s at %s:%d", frame->function, frame->file, frame->line);
}

void print_place(const char *lead, const struct place *place)
{
	struct source_frames frames = place_source(place, place->address);
	int width = printf("%s0x%llx", lead, place->address);

	if (!frames.count && place->function)
		printf("  %s+0x%llx", place->function, place->address - place->start);
	if (!frames.count && place->program) {
		__autofree char *program = printable(place->program);

		printf("%s%s", place->function ? " in " : "  in ", program);
	}
	for (size_t i = 0; i < frames.count; i++) {
		__autofree char *text = frame_text(&frames.at[i]);

		if (i)
			printf("\n%*s    inlined in %s", width, "", text);
		else
			printf("  %s", text);
	}
	putchar('\n');
	source_free(&frames);
}

char *describe_loop(const struct stuck_verdict *verdict)
{
	const struct place *home = &verdict->loop.home;
	struct source_frames frames = place_source(home, home->address);
	char *text;

	if (frames.count)
		text = frame_text(&frames.at[frames.count - 1]);
	else if (home->function)
		text = text_of("%s", home->function);
	else if (verdict->place_count)
		text = text_of("a loop at 0x%llx", home->address);
	else
		text = text_of("a sleep that hides its address");
	source_free(&frames);
	return text;
}
