// SPDX-License-Identifier: GPL-2.0
/* Checking what a user wants read with each sample, and mapping it. We know no RTOS. */

#include <linux/cred.h>
#include <linux/err.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "reads.h"

#define KNOWN_FLAGS (EXTPMU_A53_NAME_IS_POINTER | EXTPMU_A53_WITH_CONTEXTIDR)

#define refuse(pmu, err, fmt, ...) ({						\
	pr_warn_ratelimited("%s: reads refused: " fmt "\n", pmu, ##__VA_ARGS__);	\
	(err);									\
})

static int refuse_without_memory(const char *pmu)
{
	return refuse(pmu, -ENXIO,
		      "the device tree gives the firmware no memory; add memory-region to the PMU's node, naming the firmware's no-map node under /reserved-memory");
}

static int check_shape(const char *pmu, const struct extpmu_a53_reads *wanted)
{
	bool has_pointers = wanted->task_source == EXTPMU_A53_TASK_POINTER || wanted->name_size;

	if (wanted->mapping > EXTPMU_A53_CACHED || wanted->flags & ~KNOWN_FLAGS ||
	    wanted->task_source > EXTPMU_A53_TASK_CONTEXTIDR)
		return refuse(pmu, -EINVAL, "the mapping, the task's source or a flag is unknown");
	if (wanted->state_count > EXTPMU_A53_MAX_STATES ||
	    wanted->watch_count > EXTPMU_A53_MAX_WATCHES || wanted->name_size > EXTPMU_A53_MAX_NAME)
		return refuse(pmu, -EINVAL,
			      "the limits are %d states, %d watches and %d bytes of name",
			      EXTPMU_A53_MAX_STATES, EXTPMU_A53_MAX_WATCHES, EXTPMU_A53_MAX_NAME);
	if (has_pointers && wanted->pointer_size != 4 && wanted->pointer_size != 8)
		return refuse(pmu, -EINVAL, "a pointer has 4 or 8 bytes");
	return 0;
}

static int locate(const char *pmu, const struct a53_memory *memory, struct a53_variable *variable,
		  u64 address, u64 size)
{
	const struct a53_range *range = a53_find_range(memory, address);

	if (size > sizeof(u64) || !is_power_of_2(size) || !IS_ALIGNED(address, size))
		return refuse(pmu, -EINVAL,
			      "%llu bytes at %#llx are not an aligned variable of 1, 2, 4 or 8 bytes",
			      size, address);
	if (!memory->count)
		return refuse_without_memory(pmu);
	if (!range)
		return refuse(pmu, -ENXIO,
			      "%#llx is outside the firmware's memory; if the firmware is there, add that to the node's memory-region",
			      address);

	variable->word = range->mapped + round_down(address - range->start, sizeof(u64));
	variable->shift = address % sizeof(u64) * BITS_PER_BYTE;
	variable->mask = GENMASK_ULL(size * BITS_PER_BYTE - 1, 0) << variable->shift;
	return 0;
}

static int set_state(const char *pmu, struct a53_reads *reads, struct a53_state *state,
		     const struct extpmu_a53_state *wanted)
{
	struct a53_variable variable = {};
	u64 most = wanted->most;
	int err;

	if (wanted->variable.size) {
		err = locate(pmu, &reads->memory, &variable, wanted->variable.address,
			     wanted->variable.size);
		if (err)
			return err;
		most = min(most, variable.mask >> variable.shift);
	}
	if (wanted->least > most)
		return refuse(pmu, -EINVAL, "a state from %#llx to %#llx can never hold",
			      wanted->least, most);

	state->word = variable.word;
	state->mask = variable.mask;
	state->least = wanted->least << variable.shift;
	state->span = (most - wanted->least) << variable.shift;
	return 0;
}

static void span_pc_states(struct a53_reads *reads)
{
	u64 least = U64_MAX, most = 0;
	const struct a53_state *state;

	for (state = reads->pc_states; state < reads->states_end; state++) {
		least = min(least, state->least);
		most = max(most, state->least + state->span);
	}
	reads->pc_least = least;
	reads->pc_span = most - min(least, most);
}

static int set_states(const char *pmu, struct a53_reads *reads,
		      const struct extpmu_a53_reads *wanted)
{
	struct a53_state *next_in_memory = reads->states, *next_on_pc, *state;
	unsigned int i;
	int err = 0;

	reads->states_end = reads->states + wanted->state_count;
	reads->pc_states = reads->states_end;
	for (i = 0; i < wanted->state_count; i++)
		reads->pc_states -= !wanted->states[i].variable.size;
	next_on_pc = reads->pc_states;

	for (i = 0; i < wanted->state_count && !err; i++) {
		state = wanted->states[i].variable.size ? next_in_memory++ : next_on_pc++;
		state->bit = BIT(i);
		err = set_state(pmu, reads, state, &wanted->states[i]);
	}
	span_pc_states(reads);
	return err;
}

static int set_variables(const char *pmu, struct a53_reads *reads,
			 const struct extpmu_a53_reads *wanted)
{
	static const __le64 no_task;
	unsigned int i;
	int err = 0;

	reads->task_pointer.word = &no_task;
	if (wanted->name_size && !reads->memory.count)
		return refuse_without_memory(pmu);
	if (wanted->task_source == EXTPMU_A53_TASK_POINTER)
		err = locate(pmu, &reads->memory, &reads->task_pointer, wanted->task_pointer,
			     wanted->pointer_size);
	for (i = 0; i < wanted->watch_count && !err; i++)
		err = locate(pmu,
			     wanted->other_mapping & BIT(i) ? &reads->other_memory : &reads->memory,
			     &reads->watches[i], wanted->watches[i].address,
			     wanted->watches[i].size);
	return err ?: set_states(pmu, reads, wanted);
}

/* Return: an ERR_PTR(), or reads with one user, for the current task's owner. */
struct a53_reads *a53_create_reads(const char *pmu, const struct a53_memory *memory,
				   const struct extpmu_a53_reads *wanted)
{
	bool cached = wanted->mapping == EXTPMU_A53_CACHED;
	struct a53_reads *reads;
	int err;

	err = check_shape(pmu, wanted);
	if (err)
		return ERR_PTR(err);

	reads = kvzalloc(sizeof(*reads), GFP_KERNEL);
	if (!reads)
		return ERR_PTR(-ENOMEM);

	reads->task_source = wanted->task_source;
	reads->flags = wanted->flags;
	reads->pointer_size = wanted->pointer_size;
	reads->pointer_bias = wanted->pointer_bias;
	reads->name_offset = wanted->name_offset;
	reads->name_size = wanted->name_size;
	reads->watch_count = wanted->watch_count;
	reads->record_every = wanted->record_every ?: 1;
	reads->until_record = 1;
	reads->memory = *memory;
	if (wanted->other_mapping)
		reads->other_memory = *memory;
	reads->owner = current_euid();
	reads->users = 1;

	err = a53_map_memory(&reads->memory, cached) ?:
	      a53_map_memory(&reads->other_memory, !cached) ?: set_variables(pmu, reads, wanted);
	if (err) {
		a53_free_reads(reads);
		return ERR_PTR(err);
	}
	return reads;
}

void a53_free_reads(struct a53_reads *reads)
{
	a53_unmap_memory(&reads->memory);
	a53_unmap_memory(&reads->other_memory);
	kvfree(reads);
}
