// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/notes.h"
#include "data/walk.h"
#include "firmware/keep.h"
#include "pmu/cpu.h"
#include "profile/contents.h"
#include "util/alloc.h"
#include "util/text.h"

/* 140 years, even from 1970. Sums of a few such times cannot overflow. */
#define MAX_TIME_NS 4400000000000000000ULL

struct thread_name {
	__u32 tid;
	char *name;
};

struct look {
	struct contents *contents;
	struct imageset *images;
	const struct data_file *file;
	struct sampled_core *cores;
	size_t core_count;
};

static int refuse_several_cores(void)
{
	return fail("the recording has samples of several cores; record only one");
}

static struct sampled_core *core_of(struct look *look, __u32 pmu_type)
{
	for (size_t i = 0; i < look->core_count; i++)
		if (look->cores[i].pmu_type == pmu_type)
			return &look->cores[i];
	look->cores = grow_array(look->cores, look->core_count, sizeof(*look->cores));
	look->cores[look->core_count].pmu_type = pmu_type;
	return &look->cores[look->core_count++];
}

static int add_sample(const struct sample *sample, void *context)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct look *look = context;
	struct sampled_core *core;

	if (!cpu_is_pc_event(attr))
		return 0;
	if (!(attr->sample_type & PERF_SAMPLE_TIME))
		return fail("the samples have no times; record without --no-timestamp");
	if (sample->time > MAX_TIME_NS)
		return fail("%s is damaged: a sample has an impossible time", look->file->path);

	core = core_of(look, attr->type);
	core->samples++;
	core->latest_ns = MAX(core->latest_ns, sample->time);
	core->disorder_ns = MAX(core->disorder_ns, core->latest_ns - sample->time);
	if (!cpu_is_firmware_pid(sample->pid))
		return 0;
	if (core->firmware_pid && core->firmware_pid != sample->pid)
		return refuse_several_cores();
	core->firmware_pid = sample->pid;
	core->firmware_samples++;
	return 0;
}

static int add_mapping(const struct mapping *mapping, void *context)
{
	__autofree char *path = NULL, *copy = NULL;
	struct look *look = context;

	if (!cpu_is_firmware_pid(mapping->pid))
		return 0;
	path = *mapping->path == '/' ? text_of("%s", mapping->path) :
	       text_of("%s/%s", dirname(strdupa(look->file->path)), mapping->path);
	copy = keep_main_copy(path);
	return imageset_add_mapping(look->images, copy, mapping->address, mapping->size,
				    mapping->offset);
}

static int by_tid(const void *a, const void *b)
{
	const struct thread_name *first = a, *second = b;

	return COMPARE(first->tid, second->tid);
}

const char *contents_thread_name(const struct contents *contents, __u32 tid)
{
	struct thread_name **found = tfind(&(struct thread_name) { .tid = tid },
					   &contents->thread_names, by_tid);

	return found ? (*found)->name : NULL;
}

static int add_thread_name(__u32 pid, __u32 tid, const char *name, void *context)
{
	struct look *look = context;
	struct thread_name *added;

	if (!cpu_is_firmware_pid(pid) || contents_thread_name(look->contents, tid))
		return 0;
	added = checked(malloc(sizeof(*added)));
	*added = (struct thread_name) { tid, printable(name) };
	checked(tsearch(added, &look->contents->thread_names, by_tid));
	return 0;
}

bool contents_thread_has_ended(const struct contents *contents, __u32 tid)
{
	return tfind(&(struct thread_name) { .tid = tid }, &contents->ended_threads, by_tid);
}

static int add_record(const void *record, void *context)
{
	struct look *look = context;
	struct note note;

	if (!note_decode(&note, look->file, record))
		return 0;
	if (note.kind == NOTE_EXIT && !contents_thread_has_ended(look->contents, note.tid)) {
		struct thread_name *ended = checked(calloc(1, sizeof(*ended)));

		ended->tid = note.tid;
		checked(tsearch(ended, &look->contents->ended_threads, by_tid));
	}
	if (note.kind != NOTE_LOSS || !cpu_is_pc_event(&note.event->attr) ||
	    note.time > MAX_TIME_NS)
		return 0;
	for (struct sampled_core *core = look->cores; core < look->cores + look->core_count; core++)
		if (core->pmu_type == note.event->attr.type)
			core->lost_until_ns = MAX(core->lost_until_ns, note.time);
	return 0;
}

/* perf opens a bare event name on every core. The firmware's is then the one that was meant. */
static int choose_core(struct sampled_core *chosen, const struct look *look)
{
	size_t firmware_cores = 0;

	if (!look->core_count)
		return fail("%s has no timer samples of a core; make it with 'extpmu record'",
			    look->file->path);
	*chosen = look->cores[0];
	for (size_t i = 0; i < look->core_count; i++) {
		if (look->cores[i].firmware_samples == look->cores[i].samples) {
			*chosen = look->cores[i];
			firmware_cores++;
		}
	}
	return look->core_count == 1 || firmware_cores == 1 ? 0 : refuse_several_cores();
}

int contents_read(struct contents *contents, struct imageset *images, const struct data_file *file)
{
	struct look look = { .contents = contents, .images = images, .file = file };
	const struct visitor visitor = {
		.sample = add_sample, .mapping = add_mapping, .thread_name = add_thread_name,
		.record = add_record, .context = &look,
	};
	int ret;

	*contents = (struct contents) {};
	ret = file_walk(file, &visitor) ?: choose_core(&contents->core, &look);
	free(look.cores);
	return ret;
}

static void free_thread_name(void *node)
{
	struct thread_name *thread = node;

	free(thread->name);
	free(thread);
}

void contents_free(struct contents *contents)
{
	tdestroy(contents->thread_names, free_thread_name);
	tdestroy(contents->ended_threads, free_thread_name);
	*contents = (struct contents) {};
}
