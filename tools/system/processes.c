// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "system/kernel.h"
#include "system/linkage.h"
#include "system/processes.h"
#include "system/proc.h"
#include "system/program-file.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"

#define BUCKETS		1024
#define NEVER		(~0ULL)

/*
 * A process may sleep for long before it first runs on the core. So each new one gets looks
 * until it has settled, at intervals that double from the first of these to the second.
 */
#define SURVEY_NS	(2 * NS_PER_MS)
#define SETTLED_NS	NS_PER_SECOND
#define MAX_YOUNG	32

#define MODULES_NS	(20 * NS_PER_MS)
#define SWEEP_NS	NS_PER_SECOND

struct code {
	struct proc_mapping mapped;
	/* The end of the first look that saw it. */
	__u64 since, serial;
	bool has_build_id;
	enum { LINKAGE_UNKNOWN, LINKED, UNLOADABLE } linkage;
};

/* One address space: a process from its exec on, or the kernel's modules. */
struct space {
	struct code *code;
	size_t count;
	__u64 since;
	struct proc_marks marks;
	FILE *list;
	/* This covers all the code that it has been seen to unload. */
	__u64 unloaded_start, unloaded_end;
	/* Its count of reads before the last look, and until when it may have used dlopen(). */
	__u64 reads, loaded_until;
};

/* A thread. The one whose ID is also its process's holds the space. */
struct task {
	struct task *next;
	__u32 id;
	/* The start of the last look, and the end of the last that found the thread. */
	__u64 looked, named;
	struct proc_thread thread;
	struct space space;
};

struct processes {
	clockid_t clock;
	struct task *buckets[BUCKETS];
	__u64 serials, surveyed, swept;

	__u32 last_id;
	struct young {
		__u32 pid;
		__u64 due, interval;
	} young[MAX_YOUNG];
	size_t young_count;

	struct code text;
	struct space modules;
	__u64 modules_looked;
};

static struct task *task_of(struct processes *processes, __u32 id)
{
	struct task **first = &processes->buckets[id % BUCKETS], *task = *first;

	while (task && task->id != id)
		task = task->next;
	if (!task) {
		task = checked(malloc(sizeof(*task)));
		*task = (struct task) { .next = *first, .id = id, .space.since = NEVER };
		*first = task;
	}
	return task;
}

static void free_code(struct code *code, size_t count)
{
	while (count--)
		free((char *)code[count].mapped.mapping.path);
	free(code);
}

static void clear_space(struct space *space)
{
	free_code(space->code, space->count);
	if (space->list)
		fclose(space->list);
	*space = (struct space) { .since = NEVER };
}

static struct code *code_at(const struct space *space, __u64 address)
{
	for (struct code *code = space->code; code < space->code + space->count; code++)
		if (address - code->mapped.mapping.address < code->mapped.mapping.size)
			return code;
	return NULL;
}

static bool is_same_code(const struct proc_mapping *a, const struct proc_mapping *b)
{
	return a->mapping.address == b->mapping.address && a->mapping.size == b->mapping.size &&
	       a->mapping.offset == b->mapping.offset && a->inode == b->inode &&
	       !strcmp(a->mapping.path, b->mapping.path);
}

/* Where a process unloads code, it may also have swapped it twice between two looks. */
static bool is_contested(const struct space *space, const struct code *code)
{
	const struct mapping *mapping = &code->mapped.mapping;

	return mapping->pid != KERNEL_PID && mapping->address < space->unloaded_end &&
	       mapping->address + mapping->size > space->unloaded_start;
}

static void note_unloaded(struct space *space, const struct mapping *mapping)
{
	space->unloaded_start = MIN(space->unloaded_start ?: NEVER, mapping->address);
	space->unloaded_end = MAX(space->unloaded_end, mapping->address + mapping->size);
}

/* Takes over the paths of @found. Code that was there before keeps its age. */
static void update_space(struct processes *processes, struct space *space,
			 const struct proc_mapping *found, size_t count)
{
	struct code *fresh = checked(calloc(count + 1, sizeof(*fresh)));
	__u64 now = clock_ns(processes->clock);

	for (size_t i = 0; i < count; i++) {
		struct code *old = code_at(space, found[i].mapping.address);

		fresh[i] = (struct code) {
			.mapped = found[i], .since = now, .serial = ++processes->serials,
		};
		if (!old || !is_same_code(&old->mapped, &found[i]))
			continue;
		if (!is_contested(space, old)) {
			fresh[i] = *old;
			fresh[i].mapped.mapping.path = found[i].mapping.path;
		}
		old->mapped.mapping.size = 0;
	}
	for (size_t i = 0; i < space->count; i++)
		if (space->code[i].mapped.mapping.size)
			note_unloaded(space, &space->code[i].mapped.mapping);

	free_code(space->code, space->count);
	space->code = fresh;
	space->count = count;
	space->since = MIN(space->since, now);
}

/* The child of a vfork leaves its parent's address space alive, so the marks count too. */
static void look_at_space(struct processes *processes, struct space *space, __u32 pid, __u32 tid,
			  const struct proc_marks *marks)
{
	__autofree struct proc_mapping *found = NULL;
	__u64 reads = proc_count_reads(tid);
	size_t count;
	FILE *list = proc_read_mappings(&found, &count, pid, tid);

	if (!proc_memory_lives(space->list) || marks->code_start != space->marks.code_start ||
	    marks->stack_start != space->marks.stack_start)
		clear_space(space);
	if (space->list)
		fclose(space->list);
	space->list = list;
	space->marks = *marks;
	update_space(processes, space, found, count);

	/* dlopen() reads the file's header. */
	if (!reads || reads != space->reads || reads != proc_count_reads(tid))
		space->loaded_until = clock_ns(processes->clock);
	space->reads = reads;
}

/* The mappings are read only after a change, because that makes the process's mmap() wait. */
static void look(struct processes *processes, __u32 pid, __u32 tid)
{
	struct space *space = &task_of(processes, pid)->space;
	struct task *task = task_of(processes, tid);
	struct proc_thread found;
	bool is_there;

	task->looked = clock_ns(processes->clock);
	is_there = proc_read_thread(&found, tid);
	if (is_there)
		task->thread = found;
	/* A thread that is ending has let go of the address space, but others may go on. */
	if (tid != pid && (!is_there || !found.marks.code_start)) {
		tid = pid;
		if (!proc_read_thread(&found, pid))
			found.marks.code_start = 0;
	} else if (!is_there) {
		found.marks.code_start = 0;
	}

	if (!found.marks.code_start)
		clear_space(space);
	else if (memcmp(&found.marks, &space->marks, sizeof(found.marks)))
		look_at_space(processes, space, pid, tid, &found.marks);
	if (is_there)
		task->named = clock_ns(processes->clock);
}

static void look_at_modules(struct processes *processes)
{
	__autofree struct mapping *modules = NULL;
	size_t count = kernel_find_modules(&modules);
	__autofree struct proc_mapping *found = checked(calloc(count + 1, sizeof(*found)));

	for (size_t i = 0; i < count; i++)
		found[i].mapping = modules[i];
	update_space(processes, &processes->modules, found, count);
	processes->modules_looked = clock_ns(processes->clock);
}

/* Signal 0 is never delivered. */
static bool is_process(__u32 id)
{
	return !tgkill(id, id, 0) || errno == EPERM;
}

static void sweep(struct processes *processes, bool everything)
{
	for (size_t i = 0; i < BUCKETS; i++) {
		for (struct task **link = &processes->buckets[i], *task; (task = *link);) {
			if (!everything && (!kill(task->id, 0) || errno == EPERM)) {
				link = &task->next;
				continue;
			}
			*link = task->next;
			clear_space(&task->space);
			free(task);
		}
	}
}

static void survey(struct processes *processes)
{
	__u64 now = clock_ns(processes->clock);
	__u32 last = proc_last_id();
	size_t kept = 0;

	/* The newest come first. When the IDs wrap, this misses a few. */
	for (__u32 id = last; id > processes->last_id && processes->young_count < MAX_YOUNG; id--)
		processes->young[processes->young_count++] = (struct young) { id, now, SURVEY_NS };
	processes->last_id = last;

	for (size_t i = 0; i < processes->young_count; i++) {
		struct young young = processes->young[i];

		if (young.due <= now) {
			if (!is_process(young.pid))
				continue;
			look(processes, young.pid, young.pid);
			young.due = now + young.interval;
			young.interval *= 2;
		}
		if (young.interval <= 2 * SETTLED_NS)
			processes->young[kept++] = young;
	}
	processes->young_count = kept;
	processes->surveyed = clock_ns(processes->clock);

	if (now - processes->swept >= SWEEP_NS) {
		sweep(processes, false);
		processes->swept = now;
	}
}

/* Each process takes a descriptor. One that gets none only goes without names. */
static void allow_many_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

struct processes *processes_open(clockid_t clock)
{
	struct processes *processes = checked(calloc(1, sizeof(*processes)));
	glob_t folders;

	allow_many_files();
	processes->clock = clock;
	processes->text.serial = ++processes->serials;
	kernel_find_text(&processes->text.mapped.mapping);
	look_at_modules(processes);

	processes->last_id = proc_last_id();
	folders = find_paths("/proc/[1-9]*");
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		__u32 pid = atoi(basename(folders.gl_pathv[i]));

		look(processes, pid, pid);
	}
	globfree(&folders);
	/* The last few may be about to call exec, as our own command is. */
	processes->last_id -= MIN(processes->last_id, MAX_YOUNG / 4);
	return processes;
}

static struct code *find_in_kernel(struct processes *processes, const struct sample *sample)
{
	const struct mapping *text = &processes->text.mapped.mapping;
	struct code *module;

	if (!text->address)
		return NULL;
	module = code_at(&processes->modules, sample->ip);
	if (!module && sample->ip - text->address < text->size)
		return &processes->text;
	if (sample->time > processes->modules_looked + MODULES_NS)
		look_at_modules(processes);
	return code_at(&processes->modules, sample->ip);
}

static void read_build_id(struct code *code, __u32 tid)
{
	struct mapping *mapping = &code->mapped.mapping;
	int fd;

	code->has_build_id = true;
	fd = strcmp(mapping->path, VDSO_PATH) ? proc_open_mapped(&code->mapped, tid) :
						program_file_open_vdso();
	if (fd >= 0) {
		mapping->build_id = program_file_build_id(fd);
		close(fd);
	}
}

static void find_linkage(struct space *space, __u32 tid)
{
	__autofree struct proc_mapping *all = checked(calloc(space->count, sizeof(*all)));
	__autofree bool *is_linked = checked(calloc(space->count, sizeof(*is_linked)));

	for (size_t i = 0; i < space->count; i++)
		all[i] = space->code[i].mapped;
	linkage_find(is_linked, all, space->count, space->marks.code_start, tid);
	for (size_t i = 0; i < space->count; i++)
		space->code[i].linkage = is_linked[i] || !all[i].inode ? LINKED : UNLOADABLE;
}

/* Between two looks that find the same library, another can have been in its place. */
static bool may_have_been_away(struct space *space, struct code *code, const struct sample *sample)
{
	if (sample->time >= space->loaded_until)
		return false;
	if (code->linkage == LINKAGE_UNKNOWN)
		find_linkage(space, sample->tid);
	return code->linkage == UNLOADABLE;
}

struct sighting processes_find(struct processes *processes, const struct sample *sample)
{
	bool has_task = sample->tid && sample->tid != KERNEL_PID && sample->pid != KERNEL_PID;
	struct sighting sighting = {};
	struct code *code = NULL;

	if (sample->time > processes->surveyed + SURVEY_NS)
		survey(processes);
	if (has_task) {
		struct space *space = &task_of(processes, sample->pid)->space;
		struct task *task = task_of(processes, sample->tid);

		if (task->looked <= sample->time)
			look(processes, sample->pid, sample->tid);
		/* Within one program, a thread's name now is as good as the one it had then. */
		if (task->thread.is_kernel || space->since <= MIN(sample->time, task->named))
			sighting.thread = task->thread.name;
		code = code_at(space, sample->ip);
		if (code && code->since <= sample->time && may_have_been_away(space, code, sample))
			code = NULL;
	}
	if ((__s64)sample->ip < 0)
		code = find_in_kernel(processes, sample);
	if (!code || code->since > sample->time)
		return sighting;

	if (!code->has_build_id && code->mapped.mapping.pid != KERNEL_PID)
		read_build_id(code, sample->tid);
	sighting.mapping = &code->mapped.mapping;
	sighting.serial = code->serial;
	return sighting;
}

const struct mapping *processes_kernel(const struct processes *processes)
{
	return processes->text.mapped.mapping.address ? &processes->text.mapped.mapping : NULL;
}

struct sighting processes_module(const struct processes *processes, size_t number)
{
	const struct code *module;

	if (number >= processes->modules.count || !processes_kernel(processes))
		return (struct sighting) {};
	module = &processes->modules.code[number];
	return (struct sighting) { .mapping = &module->mapped.mapping, .serial = module->serial };
}

void processes_close(struct processes *processes)
{
	if (!processes)
		return;
	sweep(processes, true);
	clear_space(&processes->modules);
	free((char *)processes->text.mapped.mapping.path);
	free(processes);
}
