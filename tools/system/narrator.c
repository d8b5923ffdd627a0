// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pmu/cpu.h"
#include "system/kernel.h"
#include "system/narrator.h"
#include "system/proc.h"
#include "system/program-file.h"
#include "util/alloc.h"
#include "util/text.h"

/* IDs that share a slot, and mappings beyond these, are only told again. */
#define TASK_SLOTS	32768
#define TOLD_MAPPINGS	8
/* For perf's cache, which can do without the rest. */
#define MAX_PROGRAMS	1024

#define USER_SPACE_SIZE 0x8000000000000000

/* Each time is that of a record, or 0 if the recording no longer says so. */
struct told_task {
	__u32 id, pid;
	char name[THREAD_NAME_SIZE];
	__u64 named;

	/* For the process of that ID. The first time stays, for samples that are out of order. */
	__u64 last_blanked, blanked;
	struct {
		__u64 serial, time;
	} mappings[TOLD_MAPPINGS];
	size_t next_mapping;
};

struct told_module {
	__u64 serial, address, size;
};

static struct told_task *task_of(struct narrator *narrator, __u32 id)
{
	struct told_task *task;

	if (!narrator->tasks)
		narrator->tasks = checked(calloc(TASK_SLOTS, sizeof(*task)));
	task = &narrator->tasks[id % TASK_SLOTS];
	if (task->id != id)
		*task = (struct told_task) { .id = id };
	return task;
}

/* Return: whether a record of that time will do for the sample in hand. */
static bool still_serves(const struct narrator *narrator, __u64 told)
{
	__u64 now = narrator->maker.time;

	return told && told <= now && (!narrator->repeat_ns || now - told <= narrator->repeat_ns);
}

static int tell_thread(struct narrator *narrator, const struct sample *sample, const char *name)
{
	struct told_task *task = task_of(narrator, sample->tid);
	char no_name[THREAD_NAME_SIZE];
	int ret = 0;

	/* perf would leave a reused ID in the process that had it first. */
	if (task->pid && task->pid != sample->pid) {
		*task = (struct told_task) { .id = sample->tid };
		ret = make_fork(&narrator->maker, sample->pid, sample->tid);
	}
	/* As perf itself shows a thread whose name it lacks. */
	if (!name)
		snprintf(no_name, sizeof(no_name), ":%u", sample->tid);
	name = name ?: no_name;
	if (ret || (still_serves(narrator, task->named) && !strcmp(task->name, name)))
		return ret;

	task->pid = sample->pid;
	task->named = sample->time;
	snprintf(task->name, sizeof(task->name), "%s", name);
	return make_comm(&narrator->maker, sample->pid, sample->tid, name);
}

static int tell_nothing_known(struct narrator *narrator, __u32 pid)
{
	struct told_task *process = task_of(narrator, pid);

	if (still_serves(narrator, process->blanked))
		return 0;
	memset(process->mappings, 0, sizeof(process->mappings));
	process->blanked = narrator->maker.time;
	if (process->last_blanked < process->blanked)
		process->last_blanked = process->blanked;
	return make_label(&narrator->maker, pid, 0, USER_SPACE_SIZE, UNKNOWN_PROGRAM);
}

static void add_copy(struct mapping **list, size_t *count, const struct mapping *mapping)
{
	*list = grow_array(*list, *count, sizeof(*mapping));
	(*list)[*count] = *mapping;
	(*list)[(*count)++].path = text_of("%s", mapping->path);
}

static void note_program(struct narrator *narrator, const struct mapping *mapping)
{
	size_t count = narrator->program_count;

	for (size_t i = 0; i < count; i++)
		if (build_ids_equal(&narrator->programs[i].build_id, &mapping->build_id))
			return;
	if (mapping->build_id.size && count < MAX_PROGRAMS)
		add_copy(&narrator->programs, &narrator->program_count, mapping);
}

static int tell_program(struct narrator *narrator, const struct sighting *sighting)
{
	struct told_task *process = task_of(narrator, sighting->mapping->pid);
	size_t slot = 0;

	while (slot < TOLD_MAPPINGS && process->mappings[slot].serial != sighting->serial)
		slot++;
	if (slot == TOLD_MAPPINGS)
		slot = process->next_mapping++ % TOLD_MAPPINGS;
	else if (still_serves(narrator, process->mappings[slot].time))
		return 0;

	process->blanked = 0;
	process->mappings[slot].serial = sighting->serial;
	process->mappings[slot].time = narrator->maker.time >= process->last_blanked ?
				       narrator->maker.time : 0;
	note_program(narrator, sighting->mapping);
	return make_mapping(&narrator->maker, sighting->mapping);
}

static void note_module(struct narrator *narrator, const struct sighting *module)
{
	narrator->modules = grow_array(narrator->modules, narrator->module_count,
				       sizeof(*narrator->modules));
	narrator->modules[narrator->module_count++] = (struct told_module) {
		module->serial, module->mapping->address, module->mapping->size,
	};
}

/* A module is told only once, because perf would map it twice. */
static int tell_module(struct narrator *narrator, const struct sighting *module)
{
	const struct mapping *mapping = module->mapping;
	bool takes_anothers_place = false;

	for (size_t i = narrator->module_count; i--;) {
		const struct told_module *told = &narrator->modules[i];

		if (told->serial == module->serial)
			return 0;
		takes_anothers_place |= told->address < mapping->address + mapping->size &&
					mapping->address < told->address + told->size;
	}
	note_module(narrator, module);
	if (takes_anothers_place)
		return make_mapping(&narrator->maker, mapping);
	add_copy(&narrator->late_modules, &narrator->late_count, mapping);
	return 0;
}

static int tell_kernel(struct narrator *narrator, const struct sighting *sighting)
{
	const struct mapping *text = processes_kernel(narrator->processes);
	int ret = 0;

	narrator->has_kernel = true;
	if (sighting->mapping == text)
		return 0;
	/*
	 * perf finds a module's symbols among the kernel's, and gives up on a module that has a
	 * sample before it has read those. A poke, at the padding after the text, makes it read.
	 */
	if (!narrator->has_poked)
		ret = make_idle_poke(&narrator->maker, text->address + text->size - 1);
	narrator->has_poked = true;
	return ret ?: tell_module(narrator, sighting);
}

/* perf report warns of a recording that lacks the kernel, even if no sample is there. */
int narrator_start(struct narrator *narrator)
{
	struct mapping text;
	int ret;

	kernel_find_text(&text);
	narrator->maker.time = 0;
	ret = make_mapping(&narrator->maker, &text);
	free((char *)text.path);
	return ret;
}

int narrator_follow(struct narrator *narrator, struct processes *processes)
{
	struct sighting module;
	int ret;

	narrator->processes = processes;
	narrator->maker.time = 0;
	/* For a core that hides its PC in WFI. */
	ret = make_label(&narrator->maker, 0, cpu_asleep_ip(), 1, "[asleep]");
	for (size_t i = 0; !ret && (module = processes_module(processes, i)).mapping; i++) {
		note_module(narrator, &module);
		ret = make_mapping(&narrator->maker, module.mapping);
	}
	return ret;
}

int narrator_add(const struct sample *sample, void *context)
{
	struct narrator *narrator = context;
	bool has_task = sample->tid && sample->pid != KERNEL_PID;
	struct sighting sighting;
	int ret;

	if (cpu_is_firmware_pid(sample->pid))
		return 0;
	sighting = processes_find(narrator->processes, sample);
	narrator->maker.time = sample->time;

	ret = has_task ? tell_thread(narrator, sample, sighting.thread) : 0;
	if (ret)
		return ret;
	if ((__s64)sample->ip < 0)
		return sighting.mapping ? tell_kernel(narrator, &sighting) : 0;
	if (sighting.mapping)
		return tell_program(narrator, &sighting);
	return has_task ? tell_nothing_known(narrator, sample->pid) : 0;
}

int narrator_finish(struct narrator *narrator, __u64 time)
{
	struct proc_thread thread;
	int ret = 0;

	narrator->maker.time = time;
	for (size_t i = 0; !ret && narrator->tasks && i < TASK_SLOTS; i++) {
		const struct told_task *task = &narrator->tasks[i];

		/* One that its parent has yet to wait for has no code. */
		if (task->named && !(proc_read_thread(&thread, task->id) &&
				     (thread.is_kernel || thread.marks.code_start)))
			ret = make_exit(&narrator->maker, task->pid, task->id);
	}
	return ret;
}

static void free_copies(struct mapping *list, size_t count)
{
	while (count--)
		free((char *)list[count].path);
	free(list);
}

void narrator_free(struct narrator *narrator)
{
	free_copies(narrator->programs, narrator->program_count);
	free_copies(narrator->late_modules, narrator->late_count);
	free(narrator->tasks);
	free(narrator->modules);
}
