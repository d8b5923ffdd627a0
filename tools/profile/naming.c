// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <extpmu/a53.h>

#include "pmu/cpu.h"
#include "profile/naming.h"
#include "util/alloc.h"
#include "util/text.h"

#define KNOWN_ADDRESSES 4096

/* These follow the imageset's functions. */
enum { UNKNOWN_FUNCTION, ASLEEP_FUNCTION, FIRST_LINUX_FUNCTION };

/* An entry in the cache of the firmware's functions. */
struct known_address {
	__u64 address;
	size_t function;
	bool is_valid;
};

bool naming_has_linux(const struct naming *naming)
{
	return naming->contents.core.firmware_samples < naming->contents.core.samples;
}

static const char *firmware_name(const struct naming *naming)
{
	const struct contents *contents = &naming->contents;

	return contents_thread_name(contents, contents->core.firmware_pid) ?: "[firmware]";
}

const char *naming_software(const struct naming *naming)
{
	return naming_has_linux(naming) ? "Linux" : firmware_name(naming);
}

const struct linux_function *naming_linux_function(const struct naming *naming, size_t function)
{
	size_t first = naming->images.function_count + FIRST_LINUX_FUNCTION;

	return function < first ? NULL : naming->linux_functions[function - first].function;
}

static bool was_at(const struct met_function *met, __u64 address)
{
	for (size_t i = met->start_count; i--;)
		if (address - met->starts[i] < met->function->end - met->function->start)
			return true;
	return false;
}

bool naming_function_was_at(const struct naming *naming, size_t function, __u64 address)
{
	size_t first = naming->images.function_count + FIRST_LINUX_FUNCTION;

	return function >= first && was_at(&naming->linux_functions[function - first], address);
}

const char *naming_function(const struct naming *naming, size_t function)
{
	size_t in_images = naming->images.function_count;

	if (function < in_images)
		return imageset_function(&naming->images, function).function->name;
	if (naming_linux_function(naming, function))
		return naming_linux_function(naming, function)->name;
	return function == in_images + ASLEEP_FUNCTION ? "[asleep]" : "[unknown]";
}

static size_t firmware_function(struct naming *naming, __u64 address)
{
	struct known_address *known = &naming->known[address / 2 % KNOWN_ADDRESSES];

	if (!known->is_valid || known->address != address)
		*known = (struct known_address) {
			address, imageset_at(&naming->images, address).number, true,
		};
	return known->function;
}

static size_t linux_function(struct naming *naming, const struct linux_place *place, __u64 address)
{
	size_t first = naming->images.function_count + FIRST_LINUX_FUNCTION;
	const struct linux_function *function = place->function;
	struct met_function *met;

	if (!function)
		return naming->images.function_count + UNKNOWN_FUNCTION;
	if (first + function->number == naming->function_count) {
		naming->linux_functions = grow_array(naming->linux_functions, function->number,
						     sizeof(*met));
		naming->linux_functions[function->number] = (struct met_function) {
			.function = function,
		};
		naming->function_count++;
	}
	met = &naming->linux_functions[function->number];
	if (!was_at(met, address)) {
		met->starts = grow_array(met->starts, met->start_count, sizeof(*met->starts));
		met->starts[met->start_count++] = address - (place->linked_at - function->start);
	}
	return first + function->number;
}

/* With no name, a task stands for any that has its ID. */
static int by_tid_and_name(const void *a, const void *b)
{
	const struct named_task *first = a, *second = b;

	return COMPARE(first->tid, second->tid) ?:
	       first->name && second->name ? strcmp(first->name, second->name) : 0;
}

static struct named_task **find_task(struct naming *naming, __u32 tid, const char *name)
{
	const struct named_task wanted = { .tid = tid, .name = (char *)name };

	return tfind(&wanted, &naming->task_tree, by_tid_and_name);
}

static struct named_task *find_or_add_task(struct naming *naming, __u32 tid, const char *name)
{
	struct named_task **found = find_task(naming, tid, name), *task;

	if (found)
		return *found;
	task = checked(malloc(sizeof(*task)));
	*task = (struct named_task) {
		.tid = tid, .name = text_of("%s", name), .number = naming->task_count,
		.shares_tid = find_task(naming, tid, NULL),
	};
	checked(tsearch(task, &naming->task_tree, by_tid_and_name));
	naming->tasks = grow_array(naming->tasks, naming->task_count, sizeof(task));
	naming->tasks[naming->task_count++] = task;
	return task;
}

/* Threads that cannot be trusted to be tasks all have the name of their process. */
static void follow_firmware_task(struct naming *naming, const struct sample *sample)
{
	const char *process, *name;

	if (naming->last_task && naming->last_task->tid == sample->tid)
		return;
	process = firmware_name(naming);
	name = contents_thread_name(&naming->contents, sample->tid) ?: process;
	naming->last_task = find_or_add_task(naming, strcmp(name, process) ? sample->tid :
					     sample->pid, name);
	naming->last_task->is_switch = EXTPMU_A53_THREAD_OF(naming->last_task->tid) ==
				       EXTPMU_A53_THREAD_SWITCHING;
}

static void follow_linux_task(struct naming *naming, __u32 tid, const struct linux_place *place)
{
	if (naming->last_task && naming->last_task->tid == tid &&
	    naming->last_linux_name == place->thread)
		return;
	naming->last_linux_name = place->thread;
	naming->last_task = find_or_add_task(naming, tid, place->thread ?: "[unknown]");
	naming->last_task->is_idle = place->is_idle;
	naming->last_task->is_unnamed = !place->thread;
}

static void take_stack(struct activity *activity, struct naming *naming,
		       const struct sample *sample)
{
	size_t depth = sample->chain_depth;

	activity->is_cut = depth > 1 && sample->chain[depth - 1] == CHAIN_CUT_IP;
	activity->depth = depth - activity->is_cut;
	for (size_t i = 0, place = activity->depth; place--; i++)
		naming->chain[place] = firmware_function(naming, sample->chain[i]);
}

struct activity naming_find(struct naming *naming, const struct sample *sample)
{
	struct activity activity = {
		.functions = naming->chain, .depth = 1, .asleep = sample->ip == cpu_asleep_ip(),
	};

	if (cpu_is_firmware_pid(sample->pid)) {
		follow_firmware_task(naming, sample);
		naming->chain[0] = firmware_function(naming, sample->ip);
		if (!activity.asleep && sample->chain_depth &&
		    event_has_stacks(&sample->event->attr))
			take_stack(&activity, naming, sample);
	} else {
		struct linux_place place = resolver_find(naming->resolver, sample);

		follow_linux_task(naming, sample->tid, &place);
		naming->chain[0] = linux_function(naming, &place, sample->ip);
		activity.nameless_at = place.program || activity.asleep ? 0 : sample->ip;
	}
	if (activity.asleep)
		naming->chain[0] = naming->images.function_count + ASLEEP_FUNCTION;
	activity.task = naming->last_task->number;
	return activity;
}

int naming_open(struct naming *naming, const struct data_file *file)
{
	int ret;

	*naming = (struct naming) {
		.known = checked(calloc(KNOWN_ADDRESSES, sizeof(*naming->known))),
	};
	ret = contents_read(&naming->contents, &naming->images, file);
	naming->function_count = naming->images.function_count + FIRST_LINUX_FUNCTION;
	if (!ret && naming_has_linux(naming))
		return resolver_open_file(&naming->resolver, file);
	if (!ret && !naming->images.count)
		return fail("%s has no names; add them with 'extpmu symbolize'", file->path);
	return ret;
}

static void free_task(void *node)
{
	struct named_task *task = node;

	free(task->name);
	free(task);
}

void naming_close(struct naming *naming)
{
	size_t first = naming->images.function_count + FIRST_LINUX_FUNCTION;

	for (size_t i = first; i < naming->function_count; i++)
		free(naming->linux_functions[i - first].starts);
	tdestroy(naming->task_tree, free_task);
	free(naming->tasks);
	free(naming->known);
	free(naming->linux_functions);
	resolver_close(naming->resolver);
	contents_free(&naming->contents);
	imageset_close(&naming->images);
}
