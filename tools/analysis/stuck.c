// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/stuck.h"
#include "util/alloc.h"

#define ALL_ALONG		(~0ULL)
#define SLOTS			ARRAY_SIZE(((struct spots *)0)->at)
/* The share of interrupts is a running mean over about so many samples. */
#define SHARE_SAMPLES		64
/* With more than this in interrupts, the code that they interrupt is not what matters. */
#define MAX_INTERRUPT_SHARE	0.5

/* Return: the slot that has the address, or else a free one. */
static size_t find_slot(const struct spots *table, __u32 pid, __u64 address)
{
	size_t slot = (address * 0x9e3779b97f4a7c15ULL >> 32) % SLOTS;

	while (table->at[slot].number &&
	       (table->at[slot].address != address || table->at[slot].pid != pid))
		slot = (slot + 1) % SLOTS;
	return slot;
}

static void extend(struct trail *trail, const struct sample *sample)
{
	struct spots *table = &trail->tables[trail->current];
	struct spot *last = trail->samples ? &table->at[trail->last_slot] : &table->before;
	size_t slot = find_slot(table, sample->pid, sample->ip);

	last->next_ns = sample->time;
	if (!table->at[slot].number && table->count == MAX_LOOP_ADDRESSES) {
		trail->current = !trail->current;
		table = &trail->tables[trail->current];
		*table = (struct spots) { .before = *last };
		slot = find_slot(table, sample->pid, sample->ip);
	}
	table->count += !table->at[slot].number;
	table->at[slot] = (struct spot) {
		sample->ip, sample->pid, sample->tid, sample->time, ++trail->samples, sample->time,
		table->at[slot].samples + 1,
	};
	trail->last_slot = slot;
}

/* For a program under Linux, all that the kernel does is an interruption. */
static bool is_of_interrupt(const struct stuck *stuck, const struct sample *sample)
{
	size_t kind = EXTPMU_A53_THREAD_OF(sample->tid), state = kind - EXTPMU_A53_THREAD_STATE(0);
	const struct plan *plan = stuck->plan;

	if (!cpu_is_firmware_pid(sample->pid))
		return (__s64)sample->ip < 0;
	if (stuck->handlers && handlers_hold(stuck->handlers, sample->ip))
		return true;
	if (!plan || sample->tid == sample->pid)
		return false;
	return kind == EXTPMU_A53_THREAD_SWITCHING ||
	       (state < plan->state_count && plan->states[state].kind == STATE_INTERRUPT);
}

int stuck_add(const struct sample *sample, void *context)
{
	struct stuck *stuck = context;
	bool is_interrupt = is_of_interrupt(stuck, sample);

	extend(&stuck->all, sample);
	if (!is_interrupt)
		extend(&stuck->outside_interrupts, sample);
	stuck->interrupt_share += (is_interrupt - stuck->interrupt_share) / SHARE_SAMPLES;
	stuck->last_ns = sample->time;
	stuck->has_tasks = !cpu_is_firmware_pid(sample->pid) || sample->tid != sample->pid;
	return 0;
}

void stuck_add_state(struct stuck *stuck, const struct cpu_state *state)
{
	if (stuck->has_state && state->activity == CPU_ASLEEP &&
	    state->progress != stuck->state.progress)
		stuck->woke_ns = stuck->last_ns;
	stuck->state = *state;
	stuck->has_state = true;
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE(((const struct spot *)b)->number, ((const struct spot *)a)->number);
}

/* Return: how many spots there are, from the latest. One more stands for all that came before. */
static size_t list_spots(struct spot *spots, const struct trail *trail)
{
	const struct spots *newer = &trail->tables[trail->current];
	const struct spots *older = &trail->tables[!trail->current];
	size_t count = 0;

	for (size_t i = 0; i < SLOTS; i++) {
		const struct spot *old = &older->at[i];

		if (newer->at[i].number)
			spots[count++] = newer->at[i];
		if (old->number && !newer->at[find_slot(newer, old->pid, old->address)].number)
			spots[count++] = *old;
	}
	qsort(spots, count, sizeof(*spots), latest_first);
	spots[count] = older->count ? older->before : newer->before;
	return count;
}

static struct place place_of(struct atlas *atlas, const struct spot *spot)
{
	const struct sample sample = {
		.ip = spot->address, .pid = spot->pid, .tid = spot->tid, .time = spot->ns,
	};
	struct place place = atlas_find(atlas, &sample);

	place.samples = spot->samples;
	return place;
}

/* Only such a place is likely to be the loop that calls all the others. */
static bool ends_in_new_function(const struct place *places, size_t count)
{
	const struct place *last = &places[count - 1];

	for (const struct place *place = places; place < last; place++)
		if (place->function == last->function &&
		    (place->function || (place->address ^ last->address) < MAX_LOOP_BYTES))
			return false;
	return true;
}

/* A core that has slept with no address was then outside any loop that cannot sleep. */
static enum loop_fit fit_loop(struct loop *loop, struct atlas *atlas, struct place *places,
			      size_t count, bool has_slept)
{
	struct loop found;
	enum loop_fit fit = loop_find(&found, atlas, places, count);

	if (fit != ONE_LOOP)
		return fit;
	if (has_slept && found.is_decoded && !found.has_wfi && !found.has_wfe)
		return NOT_ONE_LOOP;
	*loop = found;
	return ONE_LOOP;
}

/*
 * Goes back in time for as long as the samples make one loop. Return: how many do.
 * Judging is dear, so it starts only once the samples span @least_ns.
 */
static __u64 find_latest_loop(struct stuck_verdict *verdict, const struct trail *trail,
			      struct atlas *atlas, __u64 least_ns)
{
	struct spot spots[2 * MAX_LOOP_ADDRESSES + 1];
	struct place places[MAX_LOOP_ADDRESSES + 1];
	size_t spot_count = list_spots(spots, trail), count = 0;
	enum loop_fit fit = ONE_LOOP;
	bool has_slept = false;
	__u64 samples = 0;

	*verdict = (struct stuck_verdict) { .until_ns = spots->ns };
	for (size_t i = 0; i < spot_count && fit != TOO_LARGE && spots[i].pid == spots->pid; i++) {
		has_slept |= spots[i].address == cpu_asleep_ip();
		if (spots[i].address != cpu_asleep_ip())
			places[count++] = place_of(atlas, &spots[i]);
		else if (!count)
			verdict->loop.home.in_idle_task = !spots[i].pid;
		if (count > MAX_LOOP_ADDRESSES)
			break;
		if (least_ns == ALL_ALONG ? i + 1 < spot_count :
					    verdict->until_ns - spots[i + 1].next_ns < least_ns)
			continue;
		if (least_ns && fit == NOT_ONE_LOOP && !ends_in_new_function(places, count))
			continue;
		if (count)
			fit = fit_loop(&verdict->loop, atlas, places, count, has_slept);
		if (fit != ONE_LOOP)
			continue;
		memcpy(verdict->places, places, count * sizeof(*places));
		verdict->place_count = count;
		verdict->since_ns = spots[i + 1].next_ns;
		samples = trail->samples - spots[i + 1].number;
	}
	return samples;
}

static bool has_looped(struct stuck_verdict *verdict, const struct trail *trail,
		       struct atlas *atlas, __u64 least_ns)
{
	__u64 samples = find_latest_loop(verdict, trail, atlas, least_ns);

	if (samples < MIN_STUCK_SAMPLES)
		return false;
	return least_ns == ALL_ALONG ? samples == trail->samples :
				       verdict->until_ns - verdict->since_ns >= least_ns;
}

/* A wait for a lock, with WFE, or for a slow device also sleeps and wakes, but is not idle. */
static bool waits_for_interrupts(const struct stuck_verdict *verdict)
{
	if (verdict->loop.is_decoded)
		return verdict->loop.has_wfi;
	return !verdict->loop.home.function || !verdict->loop.home.in_linux;
}

static bool is_idle_loop(const struct stuck_verdict *verdict, const struct stuck *stuck,
			 const struct atlas *atlas)
{
	for (size_t i = 0; i < verdict->place_count; i++)
		if (atlas_is_idle(atlas, &verdict->places[i]))
			return true;
	/* Linux's idle task can be stuck too, in an interrupt. But then it is not asleep. */
	return verdict->loop.home.in_idle_task && !verdict->loop.home.function &&
	       (!verdict->place_count || stuck->state.activity == CPU_ASLEEP);
}

/* Healthy firmware with no tasks may sleep, or spin for ever, while interrupts do the work. */
static bool leaves_work_to_interrupts(const struct stuck_verdict *verdict)
{
	if (waits_for_interrupts(verdict))
		return true;
	return !verdict->loop.has_exit &&
	       fnmatch("*@(abort|assert|error|exit|fatal|panic)*",
		       verdict->loop.home.function ?: "", FNM_EXTMATCH | FNM_CASEFOLD);
}

void stuck_judge(struct stuck_verdict *verdict, const struct stuck *stuck, struct atlas *atlas,
		 __u64 least_ns)
{
	bool is_idle;

	atlas_refresh(atlas);
	if (!has_looped(verdict, &stuck->all, atlas, least_ns)) {
		if (stuck->interrupt_share > MAX_INTERRUPT_SHARE ||
		    !has_looped(verdict, &stuck->outside_interrupts, atlas, least_ns))
			return;
		/* The handlers of another build tell nothing. */
		if (!stuck->has_tasks && (!atlas->images || leaves_work_to_interrupts(verdict)))
			return;
		verdict->takes_interrupts = true;
	}

	is_idle = is_idle_loop(verdict, stuck, atlas);
	if (!is_idle && stuck->woke_ns > verdict->since_ns && waits_for_interrupts(verdict)) {
		is_idle = stuck->last_ns - stuck->woke_ns < least_ns;
		if (!is_idle)
			verdict->since_ns = stuck->woke_ns;
	}
	/* Interrupts can keep a core busy, whatever they interrupt. */
	if (!is_idle || !verdict->takes_interrupts)
		verdict->kind = is_idle ? CORE_IDLE : CORE_STUCK;
}

void stuck_judge_all(struct stuck_verdict *verdict, const struct stuck *stuck, struct atlas *atlas)
{
	stuck_judge(verdict, stuck, atlas, ALL_ALONG);
}
