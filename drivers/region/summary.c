// SPDX-License-Identifier: GPL-2.0

#include <linux/mm.h>
#include <linux/slab.h>

#include "summary.h"

/* Guards each region's table of summaries, and a summary's gaining its first user. */
static DEFINE_MUTEX(summaries_lock);

static unsigned int number_of(const struct perf_event *event)
{
	return FIELD_GET(REGION_SUMMARY, event->attr.config);
}

/* A thread that is created while a tool attaches may have inherited an event already. */
static bool thread_has_summary(struct perf_event *event)
{
	struct perf_event *other;
	bool found = false;

	rcu_read_lock();
	extpmu_for_each_task_event(other, event->hw.target)
		found |= other->pmu == event->pmu &&
			 !((other->attr.config ^ event->attr.config) &
			   (REGION_ID | REGION_SUMMARY));
	rcu_read_unlock();
	return found;
}

int region_summary_check(struct perf_event *event)
{
	if (!number_of(event))
		return 0;
	if (number_of(event) > EXTPMU_REGION_SUMMARIES)
		return extpmu_refuse(event, -EINVAL, "a region has only %d summaries",
				     EXTPMU_REGION_SUMMARIES);
	if (event->cpu >= 0)
		return extpmu_refuse(event, -EINVAL,
				     "a summary covers whole threads; open it for any CPU");
	/* This is an answer, and no mistake of the caller's, so it is not logged. */
	return thread_has_summary(event) ? -EEXIST : 0;
}

int region_summary_open(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);
	struct region_summary **summary;

	if (!number_of(event))
		return 0;
	summary = &state->probes->region->summaries[number_of(event) - 1];

	mutex_lock(&summaries_lock);
	if (!*summary || !atomic_read(&(*summary)->users)) {
		kvfree(*summary);
		*summary = kvzalloc(sizeof(**summary), GFP_KERNEL);
		if (*summary)
			(*summary)->lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	}
	if (*summary)
		state->summary = region_summary_get(*summary);
	mutex_unlock(&summaries_lock);
	return state->summary ? 0 : -ENOMEM;
}

void region_summary_add_pass(struct region_summary *summary, u64 count)
{
	struct extpmu_region_summary *figures = &summary->figures;

	arch_spin_lock(&summary->lock);
	if (!figures->passes++ || count < figures->min)
		figures->min = count;
	if (count > figures->max)
		figures->max = count;
	figures->latest = count;
	figures->total += count;
	figures->buckets[extpmu_region_bucket(count)]++;
	arch_spin_unlock(&summary->lock);
}

static void copy_summary(struct extpmu_region_summary *to, const struct region_summary *summary)
{
	if (!summary) {
		memset(to, 0, sizeof(*to));
		return;
	}
	*to = summary->figures;
	to->starts = atomic64_read(&summary->starts);
	to->dropped = atomic64_read(&summary->dropped);
	to->missed = atomic64_read(&summary->missed);
}

/* Return: the size of all up to the last that exists if @to is NULL, or else @size. */
ssize_t region_summaries_copy(struct region *region, void *to, size_t size)
{
	struct extpmu_region_summary *copies = to;
	int i;

	mutex_lock(&summaries_lock);
	for (i = 0; i < EXTPMU_REGION_SUMMARIES; i++) {
		if (!copies && region->summaries[i])
			size = (i + 1) * sizeof(*copies);
		if (copies && i < size / sizeof(*copies))
			copy_summary(&copies[i], region->summaries[i]);
	}
	mutex_unlock(&summaries_lock);
	return size;
}

void region_summaries_free(struct region *region)
{
	int i;

	for (i = 0; i < EXTPMU_REGION_SUMMARIES; i++)
		kvfree(region->summaries[i]);
}
