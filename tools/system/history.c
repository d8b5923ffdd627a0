// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "data/notes.h"
#include "data/walk.h"
#include "pmu/cpu.h"
#include "system/history.h"
#include "system/kernel.h"
#include "system/narrator.h"
#include "util/alloc.h"
#include "util/text.h"

#define CACHE_SLOTS	1024
#define PAGE_BITS	12
/* A damaged file may make a process its own ancestor. */
#define MAX_ANCESTORS	64

/* Something that happened to a thread's name, or to a process's mappings. */
struct change {
	__u32 id;
	__u64 time;
	size_t order;
	enum { RENAMED, MAPPED, FORKED, CLEARED } kind;
	/* For FORKED. */
	__u32 parent;
	/* Its path is the name, for RENAMED. It is NULL if that is unknown. */
	struct mapping mapping;
};

/* By ID and then by time, once the file has been read. */
struct changes {
	struct change *at;
	size_t count;
};

struct history {
	const struct data_file *file;
	struct changes threads, processes;
	/* Each string, once. */
	void *strings;
	const struct mapping *kernel;

	/* The last search from a change, for a page. */
	struct remembered {
		const struct change *from, *found;
		__u64 page;
	} cache[CACHE_SLOTS];
};

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* It takes over @text. */
static const char *intern(struct history *history, char *text)
{
	const char *known = *(char **)checked(tsearch(text, &history->strings, by_text));

	if (known != text)
		free(text);
	return known;
}

static void add_change(struct changes *changes, struct change change)
{
	change.order = changes->count;
	changes->at = grow_array(changes->at, changes->count, sizeof(change));
	changes->at[changes->count++] = change;
}

static void add_name(struct history *history, const struct note *note)
{
	__autofree char *no_name = text_of(":%u", note->tid);
	struct change change = { .id = note->tid, .time = note->time, .kind = RENAMED };
	const struct change exec = { .id = note->pid, .time = note->time, .kind = CLEARED };

	if (strcmp(note->name, no_name))
		change.mapping.path = intern(history, printable(note->name));
	add_change(&history->threads, change);
	if (note->is_exec)
		add_change(&history->processes, exec);
}

static void add_fork(struct history *history, const struct note *note)
{
	struct change change = {
		.id = note->tid, .time = note->time, .kind = FORKED, .parent = note->parent_tid,
	};

	add_change(&history->threads, change);
	if (note->pid != note->tid)
		return;
	change.kind = note->is_exec ? CLEARED : FORKED;
	change.parent = note->parent_pid;
	add_change(&history->processes, change);
}

/* perf gives a module's path if it can, and kallsyms only its name. */
static char *name_of_module(const char *path)
{
	const char *file = basename(path);
	char *name = text_of("[%.*s]", (int)strcspn(file, "."), file);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static void add_mapping(struct history *history, const struct note *note)
{
	struct change change = {
		.id = note->pid, .time = note->time, .kind = MAPPED, .mapping = note->mapping,
	};
	const char *path = note->mapping.path;

	if (!strcmp(path, UNKNOWN_PROGRAM))
		change.mapping.path = NULL;
	else if (note->pid == KERNEL_PID && *path == '/')
		change.mapping.path = intern(history, name_of_module(path));
	else
		change.mapping.path = intern(history, text_of("%s", path));
	add_change(&history->processes, change);
}

static int add_record(const void *record, void *context)
{
	struct history *history = context;
	struct note note;

	if (!note_decode(&note, history->file, record) || cpu_is_firmware_pid(note.pid))
		return 0;
	if (note.kind == NOTE_NAME)
		add_name(history, &note);
	else if (note.kind == NOTE_FORK)
		add_fork(history, &note);
	else if (note.kind == NOTE_MAPPING)
		add_mapping(history, &note);
	return 0;
}

static int by_id_and_time(const void *a, const void *b)
{
	const struct change *first = a, *second = b;

	return COMPARE(first->id, second->id) ?: COMPARE(first->time, second->time) ?:
	       COMPARE(first->order, second->order);
}

static bool is_kernel_text(const struct mapping *mapping)
{
	return mapping->pid == KERNEL_PID &&
	       !strncmp(mapping->path, KERNEL_PATH, strlen(KERNEL_PATH));
}

/* perf record lists the build IDs at the end of the file, by path. */
static void give_build_id(const char *path, const struct build_id *id, void *context)
{
	const struct changes *processes = context;

	for (size_t i = 0; i < processes->count; i++) {
		struct mapping *mapping = &processes->at[i].mapping;

		if (mapping->path && !mapping->build_id.size &&
		    !strcmp(is_kernel_text(mapping) ? KERNEL_PATH : mapping->path, path))
			mapping->build_id = *id;
	}
}

int history_read(struct history **made, const struct data_file *file)
{
	struct history *history = checked(calloc(1, sizeof(*history)));
	const struct visitor visitor = { .record = add_record, .context = history };
	struct changes *threads = &history->threads, *processes = &history->processes;
	int ret;

	*made = history;
	history->file = file;
	ret = file_walk(file, &visitor);
	notes_each_build_id(file, give_build_id, processes);
	if (threads->count)
		qsort(threads->at, threads->count, sizeof(*threads->at), by_id_and_time);
	if (processes->count)
		qsort(processes->at, processes->count, sizeof(*processes->at), by_id_and_time);
	for (size_t i = 0; i < processes->count; i++)
		if (processes->at[i].mapping.path && is_kernel_text(&processes->at[i].mapping))
			history->kernel = &processes->at[i].mapping;
	return ret;
}

/* Return: the last change to @id at or before @time, or NULL. */
static const struct change *latest_change(const struct changes *changes, __u32 id, __u64 time)
{
	size_t low = 0, high = changes->count;

	while (low < high) {
		const struct change *middle = &changes->at[(low + high) / 2];

		if (middle->id < id || (middle->id == id && middle->time <= time))
			low = middle - changes->at + 1;
		else
			high = middle - changes->at;
	}
	return low && changes->at[low - 1].id == id ? &changes->at[low - 1] : NULL;
}

static const char *name_at(const struct history *history, __u32 tid, __u64 time)
{
	const struct change *change = latest_change(&history->threads, tid, time);

	for (int i = 0; change && change->kind == FORKED && i < MAX_ANCESTORS; i++)
		change = latest_change(&history->threads, change->parent, change->time);
	return change ? change->mapping.path : NULL;
}

/* Goes back in time, and on into the parent from which the process got its mappings. */
static const struct change *search_back(const struct changes *changes, const struct change *change,
					__u64 address)
{
	for (int ancestors = 0; change && change->kind != CLEARED && ancestors < MAX_ANCESTORS;) {
		/* A fork has no addresses. */
		if (address - change->mapping.address < change->mapping.size)
			return change;
		ancestors += change->kind == FORKED;
		if (change->kind == FORKED)
			change = latest_change(changes, change->parent, change->time);
		else if (change > changes->at && change[-1].id == change->id)
			change--;
		else
			change = NULL;
	}
	return NULL;
}

static const struct change *mapping_at(struct history *history, __u32 pid, __u64 time,
				       __u64 address)
{
	const struct change *from = latest_change(&history->processes, pid, time);
	__u64 page = address >> PAGE_BITS;
	struct remembered *last;

	if (!from)
		return NULL;
	last = &history->cache[(page + from->order) % CACHE_SLOTS];
	if (last->from != from || last->page != page)
		*last = (struct remembered) {
			from, search_back(&history->processes, from, address), page
		};
	return last->found;
}

struct sighting history_find(struct history *history, const struct sample *sample)
{
	bool in_kernel = (__s64)sample->ip < 0;
	const struct change *change = mapping_at(history, in_kernel ? KERNEL_PID : sample->pid,
						 sample->time, sample->ip);
	struct sighting sighting = { .thread = name_at(history, sample->tid, sample->time) };

	if (change && change->mapping.path) {
		sighting.mapping = &change->mapping;
		sighting.serial = change->order + 1;
	}
	return sighting;
}

const struct mapping *history_kernel(const struct history *history)
{
	return history->kernel;
}

void history_close(struct history *history)
{
	if (!history)
		return;
	tdestroy(history->strings, free);
	free(history->threads.at);
	free(history->processes.at);
	free(history);
}
