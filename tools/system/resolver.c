// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/cpu.h"
#include "system/history.h"
#include "system/kernel.h"
#include "system/proc.h"
#include "system/resolver.h"
#include "system/symbols.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define CACHE_SLOTS 256

/* One build of a file, or one module at one place. */
struct program {
	struct mapping mapping;
	struct symbol_table table;
};

struct resolver {
	/* It has one of these two. */
	struct processes *processes;
	struct history *history;

	void *programs;
	FILE *rest_of_kallsyms;
	size_t function_count;
	struct {
		__u64 serial;
		struct program *program;
	} cache[CACHE_SLOTS];

	/* The last live thread's name, as it has set it and as it is shown. */
	char raw_name[THREAD_NAME_SIZE], *shown_name;
};

struct resolver *resolver_open_live(clockid_t clock)
{
	struct resolver *resolver = checked(calloc(1, sizeof(*resolver)));

	resolver->processes = processes_open(clock);
	return resolver;
}

int resolver_open_file(struct resolver **made, const struct data_file *file)
{
	struct resolver *resolver = checked(calloc(1, sizeof(*resolver)));
	int ret = history_read(&resolver->history, file);

	if (ret)
		resolver_close(resolver);
	*made = ret ? NULL : resolver;
	return ret;
}

static const struct mapping *kernel_of(const struct resolver *resolver)
{
	return resolver->history ? history_kernel(resolver->history) :
				   processes_kernel(resolver->processes);
}

static __u64 kernel_address(const struct mapping *mapping)
{
	return mapping->pid == KERNEL_PID ? mapping->address : 0;
}

static int by_build(const void *a, const void *b)
{
	const struct mapping *first = a, *second = b;

	return COMPARE(kernel_address(first), kernel_address(second)) ?:
	       memcmp(&first->build_id, &second->build_id, sizeof(first->build_id)) ?:
	       strcmp(first->path, second->path);
}

static struct program *find_program(struct resolver *resolver, const struct mapping *mapping)
{
	struct program **known = tfind(mapping, &resolver->programs, by_build), *program;

	if (known)
		return *known;
	/* The way to a module's symbols leads through the kernel's. */
	if (mapping->pid == KERNEL_PID && kernel_of(resolver) && mapping != kernel_of(resolver))
		find_program(resolver, kernel_of(resolver));
	program = checked(malloc(sizeof(*program)));
	program->mapping = *mapping;
	program->mapping.path = text_of("%s", mapping->path);
	symbol_table_load(&program->table, mapping, kernel_of(resolver),
			  &resolver->rest_of_kallsyms);
	checked(tsearch(program, &resolver->programs, by_build));
	return program;
}

static struct program *program_of(struct resolver *resolver, const struct sighting *sighting)
{
	size_t slot = sighting->serial % CACHE_SLOTS;

	if (resolver->cache[slot].serial != sighting->serial) {
		resolver->cache[slot].serial = sighting->serial;
		resolver->cache[slot].program = find_program(resolver, sighting->mapping);
	}
	return resolver->cache[slot].program;
}

/* Only the functions that have samples get their names demangled. */
static struct linux_function *function_of(struct resolver *resolver, struct linux_symbol *symbol)
{
	struct linux_function *function = symbol->function;

	if (!function) {
		function = checked(malloc(sizeof(*function)));
		*function = (struct linux_function) {
			.number = resolver->function_count++, .name = name_shown(symbol->name),
			.symbol = symbol->name, .start = symbol->start, .end = symbol->end,
		};
		symbol->function = function;
	}
	return function;
}

static const char *show_live_name(struct resolver *resolver, const char *name)
{
	if (!resolver->shown_name || strcmp(name, resolver->raw_name)) {
		free(resolver->shown_name);
		resolver->shown_name = printable(name);
		snprintf(resolver->raw_name, sizeof(resolver->raw_name), "%s", name);
	}
	return resolver->shown_name;
}

struct linux_place resolver_find(struct resolver *resolver, const struct sample *sample)
{
	struct linux_place place = {};
	struct linux_symbol *symbol;
	struct sighting sighting;
	struct program *program;

	if (cpu_is_firmware_pid(sample->pid))
		return place;
	sighting = resolver->history ? history_find(resolver->history, sample) :
				       processes_find(resolver->processes, sample);
	place.is_idle = !sample->tid;
	if (place.is_idle)
		place.thread = "swapper";
	else if (sighting.thread)
		place.thread = resolver->history ? sighting.thread :
						   show_live_name(resolver, sighting.thread);
	if (!sighting.mapping)
		return place;

	program = program_of(resolver, &sighting);
	place.program = sighting.mapping == kernel_of(resolver) ? KERNEL_PROGRAM :
								  program->mapping.path;
	place.linked_at = symbol_table_link_address(&program->table, sighting.mapping, sample->ip);
	symbol = symbol_table_find(&program->table, place.linked_at);
	if (symbol)
		place.function = function_of(resolver, symbol);
	return place;
}

struct processes *resolver_processes(const struct resolver *resolver)
{
	return resolver->processes;
}

static void free_function(void *function)
{
	free(((struct linux_function *)function)->name);
	free(function);
}

static void free_program(void *node)
{
	struct program *program = node;

	symbol_table_free(&program->table, free_function);
	free((char *)program->mapping.path);
	free(program);
}

void resolver_close(struct resolver *resolver)
{
	if (!resolver)
		return;
	tdestroy(resolver->programs, free_program);
	if (resolver->rest_of_kallsyms)
		fclose(resolver->rest_of_kallsyms);
	processes_close(resolver->processes);
	history_close(resolver->history);
	free(resolver->shown_name);
	free(resolver);
}
