// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "tasks/layout.h"
#include "util/error.h"

/* For a name that is a pointer, whose type does not give its length. */
#define NAME_SIZE 48

/* Return: the load address less the link address, or 0 if no segment has that address. */
static __u64 load_offset(const struct image *image, __u64 linked_at)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && linked_at - segment.p_vaddr < segment.p_memsz)
			return segment.p_paddr - segment.p_vaddr;
	return 0;
}

/*
 * Most firmware runs at its physical addresses. Other firmware has the MMU move the whole
 * image. But if only the data is loaded elsewhere, what lies there is its initial value.
 */
static __u64 physical_address(const struct variable *variable, const struct memory_ranges *memory)
{
	const struct image *image = variable->image;
	__u64 linked_at = variable->address - image->bias, offset = load_offset(image, linked_at);
	__u64 entry = image->file.header.e_entry;

	if (memory_ranges_hold(memory, variable->address))
		return variable->address;
	/* The entry point may be given as either address. */
	if (offset == load_offset(image, entry) || offset == load_offset(image, entry - offset))
		return variable->address + offset;
	return variable->address;
}

int layout_check(const struct plan *plan, size_t value, const struct memory_ranges *memory)
{
	const struct variable *variable = &plan->values[value].variable;
	const char *name = plan->values[value].name;

	if (!variable->size)
		return fail("the firmware has no such variable");
	if (!memory->count)
		return fail("cannot read %s: the device tree gives the firmware no memory; %s %s",
			    name, "in the core's PMU node, add memory-region = <&LABEL>;",
			    "for the firmware's no-map node under /reserved-memory");
	if (!memory_ranges_hold(memory, physical_address(variable, memory)))
		return fail("%s is at %#llx, outside the firmware's memory; %s", name,
			    variable->address,
			    "add the memory that holds it to memory-region in the core's PMU node");
	return 0;
}

static struct extpmu_a53_variable word_of(const struct variable *variable,
					  const struct memory_ranges *memory)
{
	__u64 size = variable_word_size(variable);

	return (struct extpmu_a53_variable) { physical_address(variable, memory) & -size, size };
}

static void lay_out_task(struct extpmu_a53_reads *reads, const struct plan *plan,
			 const struct memory_ranges *memory)
{
	const struct variable *current = &plan->values[RTOS_CURRENT].variable;
	const struct variable *name = &plan->rtos.name;

	reads->task_source = plan->source == TASKS_CONTEXTIDR ? EXTPMU_A53_TASK_CONTEXTIDR :
								EXTPMU_A53_TASK_POINTER;
	reads->pointer_size = current->size;
	if (!plan->reads_rtos)
		return;
	reads->task_pointer = physical_address(current, memory);
	reads->pointer_bias = reads->task_pointer - current->address;
	reads->name_offset = name->address;
	reads->name_size = MIN(name->size, EXTPMU_A53_MAX_NAME);
	if (name->encoding == POINTER) {
		reads->flags |= EXTPMU_A53_NAME_IS_POINTER;
		reads->name_size = NAME_SIZE;
	}
}

void layout_reads(struct extpmu_a53_reads *reads, const struct plan *plan,
		  const struct memory_ranges *memory)
{
	*reads = (struct extpmu_a53_reads) { .mapping = plan->view };
	if (plan->source)
		lay_out_task(reads, plan, memory);

	for (size_t i = 0; i < plan->state_count; i++) {
		struct extpmu_a53_state *test = &reads->states[reads->state_count++];
		const struct plan_state *state = &plan->states[i];

		*test = (struct extpmu_a53_state) { .least = state->least, .most = state->most };
		if (state->variable < RTOS_VARIABLES)
			test->variable = word_of(&plan->values[state->variable].variable, memory);
	}

	for (size_t i = 0; i < plan->value_count; i++) {
		for (enum view view = 0; view < VIEWS; view++) {
			if (!plan->values[i].through[view])
				continue;
			reads->other_mapping |= (view != plan->view) << reads->watch_count;
			reads->watches[reads->watch_count++] = word_of(&plan->values[i].variable,
								       memory);
		}
	}
}
