// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "data/walk.h"
#include "tasks/plan-file.h"
#include "tasks/recorded.h"
#include "util/text.h"

int recorded_open(struct recorded *recorded, const struct data_file *file,
		  const struct imageset *images, bool is_right_build)
{
	const struct visitor visitor = { .sample = findings_add, .context = &recorded->findings };
	__u32 tag = 0;
	int ret;

	*recorded = (struct recorded) {};
	for (size_t i = 0; i < file->event_count && !tag; i++)
		tag = reads_tag(&file->events[i].attr);
	if (!tag)
		return 0;

	if (!is_right_build)
		recorded->obstacle = text_of("their addresses came from the wrong ELF");
	else if (plan_load(&recorded->plan, images, dirname(strdupa(file->path)), tag))
		recorded->obstacle = text_of("%s", error_message());
	/* Even then, perf needs a name for each thread. */
	findings_start(&recorded->findings, recorded->obstacle ? NULL : &recorded->plan);
	ret = file_walk(file, &visitor);
	findings_conclude(&recorded->findings, images);
	return ret;
}

void recorded_close(struct recorded *recorded)
{
	findings_free(&recorded->findings);
	plan_close(&recorded->plan);
	free(recorded->obstacle);
}
