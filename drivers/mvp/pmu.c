// SPDX-License-Identifier: GPL-2.0
/*
 * perf's side of the counting. Its callbacks only note which events are enabled,
 * and touch no register. perf never has to make an event wait: counters.c deals
 * the counters afresh for each program.
 */

#include <linux/module.h>
#include <linux/ratelimit.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include <extpmu/pmu.h>

#include "pmu.h"

/* Enough for a script that calls perf stat in a loop. */
#define DOUBT_BURST 100

/**
 * struct mvp_pmu - the PMU of one MVP
 * @ext: the core's side of it
 * @counters: its counters
 * @version: its IPVERSION
 * @explained: the doubts that were logged since an event was last opened, as a mask
 */
struct mvp_pmu {
	struct extpmu ext;
	struct mvp_counters *counters;
	u32 version;
	unsigned long explained;
};

static struct mvp_pmu *to_mvp_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct mvp_pmu, ext.pmu);
}

static const char * const doubts[] = {
	[MVP_STILL_RUNNING] =
		"a long program was still running; measure for longer",
	[MVP_STRADDLED] =
		"a long program ran across the start of the measurement; measure for longer",
	[MVP_TOO_FEW_TURNS] =
		"events took turns, and too few programs were alike to estimate it; repeat the work, or count two events at a time",
	[MVP_NO_COUNTER] =
		"sampling or pinned events had both counters",
	[MVP_TWIN_WITHHELD] =
		"perf stat may add it to another MVP's, which is withheld",
	[MVP_MISCOUNTED] =
		"a program could not be counted: interrupts were off while a counter could wrap twice, or it ignored HALT",
};

static void publish(struct mvp_pmu *pmu, struct mvp_tally *tally)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DOUBT_BURST);
	enum mvp_doubt doubt;

	if (mvp_tally_is_published(tally))
		return;
	doubt = mvp_tally_publish(tally);
	if (doubt && !test_bit(doubt, &pmu->explained) && __ratelimit(&limit)) {
		set_bit(doubt, &pmu->explained);
		pr_warn("%s: a count is withheld, because %s\n", pmu->ext.pmu.name, doubts[doubt]);
	}
}

/**
 * struct group - what the events of a group ask for
 * @numbers: the numbers of those on the MVP, as a mask
 * @size: how many those are
 * @sampled: whether any takes samples
 * @mixed: whether any is a software event
 */
struct group {
	u16 numbers;
	unsigned int size;
	bool sampled, mixed;
};

static void add_member(struct group *group, struct pmu *pmu, struct perf_event *member)
{
	group->sampled |= is_sampling_event(member);
	if (member->pmu == pmu) {
		group->numbers |= BIT(member->attr.config);
		group->size++;
	} else {
		group->mixed = true;
	}
}

static struct group group_of(struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	struct group group = {};

	add_member(&group, event->pmu, event);
	if (leader != event)
		add_member(&group, event->pmu, leader);
	/* A new leader has no siblings, nor the lock that walking them needs. */
	if (leader == event && !(event->attach_state & PERF_ATTACH_CONTEXT))
		return group;
	for_each_sibling_event(sibling, leader)
		if (sibling != event)
			add_member(&group, event->pmu, sibling);
	return group;
}

static void note_group(struct mvp_tally *tally)
{
	struct group group = group_of(tally->event);

	tally->group = group.numbers;
	tally->sampled = group.sampled;
	/* perf would scale a software event's count along with our estimates. */
	if (tally->reserved)
		tally->rank = MVP_RESERVED;
	else if (tally->event->group_leader->attr.pinned || group.mixed || group.sampled)
		tally->rank = MVP_PINNED;
	else
		tally->rank = MVP_TAKES_TURNS;
}

/* Events start and stop only now, so that no program finds half of a group enabled. */
static void mvp_end_change(struct extpmu *ext)
{
	struct mvp_pmu *pmu = to_mvp_pmu(&ext->pmu);
	struct mvp_tally *tally;
	unsigned long flags;

	raw_spin_lock_irqsave(&mvp_tally_lock, flags);
	list_for_each_entry(tally, &pmu->counters->tallies, node) {
		/* Members may have joined or left. */
		if (tally->started && READ_ONCE(tally->event->oncpu) == smp_processor_id())
			note_group(tally);
		if (tally->enabled == tally->started || tally->changed_on != smp_processor_id())
			continue;

		tally->enabled = tally->started;
		if (tally->enabled) {
			tally->enabled_ns = ktime_get_ns();
			tally->period.share = MVP_WHOLE_SHARE;
		} else {
			/* perf does not ask again when it reads a disabled event. */
			publish(pmu, tally);
		}
	}
	mvp_counters_share_out(pmu->counters);
	raw_spin_unlock_irqrestore(&mvp_tally_lock, flags);
}

static void set_started(struct mvp_tally *tally, bool started)
{
	raw_spin_lock(&mvp_tally_lock);
	tally->started = started;
	tally->changed_on = smp_processor_id();
	raw_spin_unlock(&mvp_tally_lock);
}

static void mvp_event_start(struct perf_event *event)
{
	set_started(mvp_tally_of(event), true);
}

static void mvp_event_stop(struct perf_event *event)
{
	set_started(mvp_tally_of(event), false);
}

static void mvp_event_read(struct perf_event *event)
{
	struct mvp_pmu *pmu = to_mvp_pmu(event->pmu);
	struct mvp_tally *tally = mvp_tally_of(event);

	/* A sample reads its group without updating the times, and ends no interval. */
	if (mvp_tally_is_published(tally))
		return;
	raw_spin_lock(&mvp_tally_lock);
	publish(pmu, tally);
	raw_spin_unlock(&mvp_tally_lock);
}

static int mvp_event_open(struct perf_event *event)
{
	struct mvp_pmu *pmu = to_mvp_pmu(event->pmu);
	struct group group = group_of(event);
	struct mvp_tally *tally;

	if (group.size > MVP_COUNTERS)
		return extpmu_refuse(event, -EINVAL,
				     "the group needs more counters than there are; split it");
	if (event->group_leader->attr.exclusive && event->group_leader->pmu != event->pmu)
		return extpmu_refuse(event, -EINVAL,
				     "an exclusive group needs an event of the MVP as its leader");

	tally = kvzalloc(sizeof(*tally), GFP_KERNEL_ACCOUNT);
	if (!tally)
		return -ENOMEM;
	tally->event = event;
	tally->group = group.numbers;
	tally->share = MVP_WHOLE_SHARE;
	tally->period.share = MVP_WHOLE_SHARE;
	tally->reserved = group.sampled ? group.numbers : 0;
	if (mvp_counters_open(pmu->counters, tally)) {
		kvfree(tally);
		return extpmu_refuse(event, -EBUSY,
				     "samples need a counter for every program, and there are two; sample at most two events at a time");
	}
	event->hw.event_base = (unsigned long)tally;

	/* Each program is one sample, so perf has no period to adjust. */
	event->attr.freq = 0;
	/* perf would give it turns by the clock. No counter disturbs the other anyway. */
	if (event->attr.exclusive && event->group_leader == event) {
		event->attr.exclusive = 0;
		event->attr.pinned = 1;
	}
	WRITE_ONCE(pmu->explained, 0);
	return 0;
}

static void mvp_event_close(struct perf_event *event)
{
	mvp_counters_close(to_mvp_pmu(event->pmu)->counters, mvp_tally_of(event));
	kvfree(mvp_tally_of(event));
}

static const struct extpmu_event_ops mvp_event_ops = {
	.open = mvp_event_open,
	.close = mvp_event_close,
	.start = mvp_event_start,
	.stop = mvp_event_stop,
	.read = mvp_event_read,
	.runs_in_transit = true,
};

static int check_attr(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!extpmu_find_event(to_extpmu(event->pmu), attr->config))
		return extpmu_refuse(event, -EINVAL,
				     "the MVP has no event %#llx; perf list shows those it has",
				     attr->config);
	/* The other exclude bits hold by themselves. */
	if (attr->exclude_user || attr->exclude_host)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "every program comes from the host's user space; drop exclude_user and exclude_host");
	if (!is_sampling_event(event))
		return 0;
	if (!(attr->sample_type & PERF_SAMPLE_PERIOD))
		return extpmu_refuse(event, -EINVAL,
				     "a sample's weight is its program's count, so it needs PERF_SAMPLE_PERIOD; drop perf's -c, or add -P");
	return extpmu_check_sampling(event);
}

static const struct extpmu_event_ops *mvp_check_event(struct perf_event *event)
{
	int err = check_attr(event);

	return err ? ERR_PTR(err) : &mvp_event_ops;
}

static const struct extpmu_event_name mvp_events[] = {
	{ "mvp_run", 0x0 },
	{ "mvp_cmd", 0x1 },
	{ "mvp_stall", 0x2 },
	{ "mvp_noop", 0x3 },
	{ "mvp_aluactive", 0x4 },
	{ "mvp_pipestall", 0x5 },
	{ "mvp_iofencestall", 0x6 },
	{ "mvp_load0stall", 0x7 },
	{ "mvp_load1stall", 0x8 },
	{ "mvp_storestall", 0x9 },
	{ "mvp_busstall", 0xa },
	{ "mvp_load0ahbstall", 0xb },
	{ "mvp_load1ahbstall", 0xc },
	{ "mvp_load0fencestall", 0xd },
	{ "mvp_load1fencestall", 0xe },
	{}
};

static const struct extpmu_format mvp_formats[] = {
	{ "event", 0, GENMASK_ULL(3, 0) },
	{}
};

static ssize_t clock_hz_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct mvp_pmu *pmu = to_mvp_pmu(dev_get_drvdata(dev));

	return sysfs_emit(buf, "%lu\n", clk_get_rate(pmu->counters->clk));
}
static DEVICE_ATTR_RO(clock_hz);

static ssize_t ip_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_mvp_pmu(dev_get_drvdata(dev))->version);
}
static DEVICE_ATTR_RO(ip_version);

static struct attribute *mvp_caps_attrs[] = {
	&dev_attr_clock_hz.attr,
	&dev_attr_ip_version.attr,
	NULL
};

static const struct attribute_group mvp_caps_group = {
	.name = "caps",
	.attrs = mvp_caps_attrs,
};

static const struct extpmu_driver mvp_extpmu_driver = {
	.module = THIS_MODULE,
	.events = mvp_events,
	.formats = mvp_formats,
	.groups = { &mvp_caps_group },
	.check_event = mvp_check_event,
	.end_change = mvp_end_change,
};

/* Return: the PMU mvp_@id, or an ERR_PTR(). */
struct extpmu *devm_mvp_pmu_register(struct device *dev, struct mvp_counters *counters,
				     unsigned int id, u32 version)
{
	const char *name = devm_kasprintf(dev, GFP_KERNEL, "mvp_%u", id);
	struct mvp_pmu *pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	int err;

	if (!name || !pmu)
		return ERR_PTR(-ENOMEM);

	pmu->counters = counters;
	pmu->version = version;

	err = devm_extpmu_register(dev, &pmu->ext, &mvp_extpmu_driver, name);
	return err ? ERR_PTR(err) : &pmu->ext;
}
