// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/names.h"
#include "data/rescue.h"
#include "profile/annotate.h"
#include "system/program-file.h"
#include "util/alloc.h"
#include "util/spawn.h"
#include "util/text.h"

/* Up to one sample in so many may fit no function, as in a ROM or a stub. */
#define SAMPLES_PER_STRAY 20

/* Only this kernel can have such PMUs, whatever machine does the rescue. */
#define RECORDED_ON "aarch64"

void add_image(struct imageset *images, const char *option)
{
	const struct image *image;

	or_exit(imageset_add_option(images, option));
	image = &images->images[images->count - 1];
	if (!image->has_lines)
		warnx("%s was built without -g, so perf will show functions but no source lines",
		      image->path);
}

int rescue_if_needed(struct data_file *file, const struct cpu_pmu *pmu)
{
	bool was_unfinished = file->unfinished;
	int ret;

	if (!file_needs_rescue(file))
		return 0;
	for (size_t i = 0; i < file->event_count; i++) {
		char *name = cpu_event_name(pmu, &file->events[i].attr);

		if (name) {
			free(file->events[i].name);
			file->events[i].name = name;
		}
	}
	ret = file_rescue(file, RECORDED_ON);
	if (was_unfinished && !file->unfinished)
		warnx("%s was unfinished; rescued the %llu bytes of records that it had",
		      file->path, file->header.data.size);
	return ret;
}

bool check_fit(const struct census *census)
{
	size_t outside = census->total - census->in_functions;

	if (outside * SAMPLES_PER_STRAY <= census->total)
		return true;
	if (census->in_functions)
		warnx("%zu of %zu samples are in no function, as at %#llx; %s", outside,
		      census->total, census->stray, "if another image runs there, add its --elf");
	else
		warnx("all %zu samples are in no function, as at %#llx; %s", outside, census->stray,
		      "this is the wrong ELF, or it needs --elf FILE@+OFFSET");
	return census->in_functions;
}

/* It closes @copy, which may be -1. */
static bool add_to_build_id_cache(int copy)
{
	struct perf_run perf = {};
	int ret;

	if (copy < 0)
		return false;
	/* perf 6.1 may make a copy that all can read, so the folder round it must be private. */
	umask(0077);
	/* --add splits a path at its commas, so it gets a name that has none. */
	perf_add_all(&perf, (char *[]) { "buildid-cache", "--add=/proc/self/fd/0", NULL });
	ret = perf_start(&perf, copy) ?: perf_wait(&perf);
	close(copy);
	return !ret;
}

static int open_in(const char *folder, const char *name)
{
	__autofree char *path = text_of("%s/%s", folder, name);

	return open(path, O_RDONLY | O_CLOEXEC);
}

void cache_images(const char *folder, const struct imageset *images, __u64 left_out)
{
	bool cached = true;

	for (size_t i = 0; i < images->count; i++) {
		const struct kept_copy *copies = images->images[i].copies;

		for (size_t j = 0; !(left_out >> i & 1) && j < KEPT_COPIES; j++)
			if (copies[j].path)
				cached &= add_to_build_id_cache(open_in(folder, copies[j].path));
	}
	if (!cached)
		warnx("perf will find the symbols only when run in %s", folder);
}

int add_names(struct data_file *file, const struct imageset *images, __u64 left_out, __u32 pid,
	      const struct threads *threads)
{
	int ret = annotate_recording(file, images, left_out, pid, threads);

	if (!ret)
		cache_images(dirname(text_of("%s", file->path)), images, left_out);
	return ret;
}

void cache_linux_names(const struct narrator *narrator)
{
	for (size_t i = 0; i < narrator->program_count; i++) {
		const struct mapping *program = &narrator->programs[i];
		__autofree char *cached = program_file_in_cache(&program->build_id, "");

		if (*program->path == '/' && access(cached, F_OK))
			add_to_build_id_cache(program_file_open(program));
	}
	if (narrator->has_kernel &&
	    program_file_cache_kernel(&processes_kernel(narrator->processes)->build_id))
		warnx("%s", error_message());
}
