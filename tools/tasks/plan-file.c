// SPDX-License-Identifier: GPL-2.0
/*
 * The file has lines of these kinds, with numbers in hexadecimal:
 *
 *	tasks SOURCE CPU VIEW READS_RTOS POINTER_ADDRESS NAME_OFFSET
 *	state KIND VARIABLE ADDRESS
 *	value PLACE UNCACHED CACHED ADDRESS SIZE NAME
 *
 * Types come from the firmware again, and the addresses show that it is the same.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "tasks/plan-file.h"
#include "util/alloc.h"
#include "util/text.h"

#define MAX_FILE_SIZE 65536

static char *path_of(const char *folder, __u32 tag)
{
	return text_of("%s/extpmu-firmware/%08x.reads", folder, tag);
}

static __u32 tag_of(const char *text)
{
	return crc32(0, (const Bytef *)text, strlen(text)) ?: 1;
}

static __u64 state_address(const struct plan *plan, const struct plan_state *state)
{
	return state->variable < RTOS_VARIABLES ? plan->values[state->variable].variable.address :
						  state->least;
}

static char *describe(const struct plan *plan)
{
	size_t size;
	char *text;
	FILE *to = checked(open_memstream(&text, &size));

	fprintf(to, "tasks %x %zx %x %x %llx %llx\n", plan->source, plan->rtos.cpu, plan->view,
		plan->reads_rtos, plan->values[RTOS_CURRENT].variable.address,
		plan->rtos.name.address);
	for (size_t i = 0; i < plan->state_count; i++)
		fprintf(to, "state %x %x %llx\n", plan->states[i].kind, plan->states[i].variable,
			state_address(plan, &plan->states[i]));
	for (size_t i = 0; i < plan->value_count; i++) {
		const struct plan_value *value = &plan->values[i];

		if (value->through[UNCACHED] || value->through[CACHED])
			fprintf(to, "value %zx %x %x %llx %llx %s\n", i, value->through[UNCACHED],
				value->through[CACHED], value->variable.address,
				value->variable.size, value->name);
	}
	fclose(to);
	return checked(text);
}

__u32 plan_tag(const struct plan *plan)
{
	__autofree char *text = describe(plan);

	return tag_of(text);
}

int plan_save(const struct plan *plan, const char *folder)
{
	__autofree char *text = describe(plan);
	__autofree char *path = path_of(folder, tag_of(text));
	/* An earlier recording may share the file, so it is never seen half written. */
	__autofree char *draft = text_of("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC), ret = 0;

	if (fd < 0 || dprintf(fd, "%s", text) < 0 || rename(draft, path))
		ret = fail("cannot write %s: %m", path);
	if (fd >= 0)
		close(fd);
	if (fd >= 0 && ret)
		unlink(draft);
	return ret;
}

static int read_text(char **text, const char *path, __u32 tag)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return fail("cannot open %s, which says what was read with each sample: %m", path);
	*text = checked(calloc(1, MAX_FILE_SIZE + 1));
	size = read(fd, *text, MAX_FILE_SIZE);
	close(fd);
	return size < 0 || tag_of(*text) != tag ? fail("%s is damaged", path) : 0;
}

static bool take_tasks(struct plan *plan, const char *line)
{
	unsigned int source, view, reads_rtos;
	__u64 pointer, name_offset;
	size_t cpu;

	if (sscanf(line, "tasks %x %zx %x %x %llx %llx", &source, &cpu, &view, &reads_rtos,
		   &pointer, &name_offset) != 6 || source >= TASK_SOURCES || view >= VIEWS)
		return false;
	plan->source = source;
	plan->view = view;
	plan->reads_rtos = reads_rtos;
	if ((cpu && plan_set_cpu(plan, cpu)) || (source && !plan->rtos.type))
		return false;
	return !reads_rtos || (pointer == plan->values[RTOS_CURRENT].variable.address &&
			       name_offset == plan->rtos.name.address);
}

static bool take_state(struct plan *plan, const char *line)
{
	struct plan_state *state = &plan->states[plan->state_count];
	unsigned int kind, variable;
	__u64 address;

	if (sscanf(line, "state %x %x %llx", &kind, &variable, &address) != 3 ||
	    kind >= STATE_KINDS || plan->state_count == ARRAY_SIZE(plan->states))
		return false;
	*state = (struct plan_state) { .kind = kind, .variable = variable, .least = address };
	plan->state_count++;
	if (variable < RTOS_VARIABLES)
		return address == state_address(plan, state);
	return code_spans_hold(kind == STATE_IDLE ? &plan->rtos.idle_code :
			       &plan->rtos.interrupt_code, address);
}

static bool take_value(struct plan *plan, const char *line)
{
	unsigned int place, uncached, cached;
	struct plan_value *value;
	__u64 address, size;
	int name;

	if (sscanf(line, "value %x %x %x %llx %llx %n", &place, &uncached, &cached, &address, &size,
		   &name) != 5 || place > plan->value_count || place == MAX_VALUES)
		return false;
	if (place == plan->value_count && plan_add_watch(plan, line + name))
		return false;
	value = &plan->values[place];
	value->through[UNCACHED] = uncached;
	value->through[CACHED] = cached;
	return size && value->variable.address == address && value->variable.size == size;
}

int plan_load(struct plan *plan, const struct imageset *images, const char *folder, __u32 tag)
{
	__autofree char *path = path_of(folder, tag);
	__autofree char *text = NULL;
	char *line, *rest;
	bool fits;
	int ret;

	ret = plan_open(plan, images, &(struct plan_request) {}) ?: read_text(&text, path, tag);
	if (ret)
		return ret;
	fits = take_tasks(plan, strtok_r(text, "\n", &rest) ?: "");
	while (fits && (line = strtok_r(NULL, "\n", &rest)))
		fits = take_state(plan, line) || take_value(plan, line);
	return fits ? 0 : fail("they were read for a build that has its variables elsewhere");
}
