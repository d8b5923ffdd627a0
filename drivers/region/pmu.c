// SPDX-License-Identifier: GPL-2.0
/* What perf sees of the region PMU. Documentation/region.rst has the rules. */

#include <linux/capability.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "family.h"
#include "perf-stat.h"
#include "region.h"
#include "stats.h"
#include "summary.h"

static const struct extpmu_event_name region_events[] = {
	{ "region_total", EXTPMU_REGION_TOTAL },
	{ "region_passes", EXTPMU_REGION_PASSES },
	{ "region_new", EXTPMU_REGION_NEW },
	{ "region_min", EXTPMU_REGION_MIN },
	{ "region_max", EXTPMU_REGION_MAX },
	{ "region_starts", EXTPMU_REGION_STARTS },
	{ "region_dropped", EXTPMU_REGION_DROPPED },
	{ "region_strays", EXTPMU_REGION_STRAYS },
	{}
};

static const struct extpmu_format region_formats[] = {
	{ "mode", 0, REGION_MODE },
	{ "id", 0, REGION_ID },
	{ "summary", 0, REGION_SUMMARY },
	{ "wall_time", 0, REGION_WALL_TIME },
	{ "per_thread", 0, REGION_PER_THREAD },
	{ "plus", 1, REGION_PLUS },
	{ "minus", 1, REGION_MINUS },
	{}
};

static const struct extpmu_driver region_driver = {
	.module = THIS_MODULE,
	.events = region_events,
	.event_term = "mode",
	.formats = region_formats,
};

static int region_check_period(struct perf_event *event, u64 period)
{
	return period == 1 ? 0 : -EINVAL;
}

static int check_sampling(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (has_branch_stack(event) || attr->sigtrap)
		return extpmu_refuse(event, -EOPNOTSUPP,
				     "a pass's sample can have neither a branch stack nor SIGTRAP");

	/* perf record asks for a frequency unless told otherwise. */
	if (attr->freq) {
		attr->freq = 0;
		attr->sample_period = 1;
		event->hw.sample_period = 1;
	}
	if (region_check_period(event, attr->sample_period))
		return extpmu_refuse(event, -EINVAL,
				     "every pass is one sample, whose period is its count; leave out perf's -c");
	return 0;
}

static int check_event(struct perf_event *event)
{
	unsigned int mode = FIELD_GET(REGION_MODE, event->attr.config);
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return extpmu_refuse(event, -EACCES, "it needs CAP_SYS_ADMIN, as uprobes do");
	err = extpmu_check_config(event);
	if (err)
		return err;
	if (!extpmu_find_event(to_extpmu(event->pmu), mode))
		return extpmu_refuse(event, -EINVAL, "there is no mode %u; see perf list", mode);
	if (!(event->attach_state & PERF_ATTACH_TASK))
		return extpmu_refuse(event, -EINVAL,
				     "a pass belongs to a thread; give a command or -p, and neither -a nor -C");
	err = region_summary_check(event);
	if (err)
		return err;
	if (is_sampling_event(event))
		return check_sampling(event);
	if (event->cpu >= 0 && region_mode_is_extreme(mode))
		return extpmu_refuse(event, -EINVAL,
				     "a sum over CPUs would spoil a minimum, a maximum or a latest count; open it for any CPU");
	return 0;
}

static void region_event_destroy(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);

	region_unpin_contexts(state);
	if (state->family)
		region_family_leave(state);
	if (state->summary)
		region_summary_put(state->summary);
	if (state->probes)
		region_probes_close(state);
	if (state->source)
		region_source_close(state->source);
	kfree_rcu(state, rcu);
}

/* This runs in fork. The parent has passed the checks and planted the probes already. */
static void inherit(struct region_event *state, struct region_event *parent)
{
	refcount_inc(&parent->source->refs);
	state->source = parent->source;
	region_probes_share(state, parent->probes);
	if (parent->summary)
		state->summary = region_summary_get(parent->summary);
	if (parent->family)
		region_family_inherit(state, parent->family);
}

static int open_event(struct perf_event *event)
{
	region_stat_check(event);
	return region_source_open(event) ?: extpmu_prepare_software_context(event->hw.target) ?:
	       region_probes_open(event) ?: region_summary_open(event) ?:
	       region_stat_finish(event) ?: region_family_open(event);
}

static int region_event_init(struct perf_event *event)
{
	struct region_event *state;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	err = event->parent ? 0 : check_event(event);
	if (err)
		return err;

	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	state->thread = event->hw.target;
	state->event = event;
	INIT_LIST_HEAD(&state->in_family);
	INIT_LIST_HEAD(&state->stopped);
	event->pmu_private = state;

	if (event->parent)
		inherit(state, to_region_event(event->parent));
	else
		err = open_event(event);
	if (err) {
		region_event_destroy(event);
		return err;
	}

	region_bias_init(state);
	region_pin_contexts(state);
	event->destroy = region_event_destroy;
	return 0;
}

/* Triggers keep the counts up to date. Scheduling and reading see to what those lack. */
static int region_add(struct perf_event *event, int flags)
{
	struct region_event *state = to_region_event(event);

	state->missed = region_probes_missed(state->probes);
	if (state->family)
		region_family_join(state);
	return 0;
}

/* A hit that was missed while the thread ran may have been its own. */
static void look_for_misses(struct region_event *state)
{
	unsigned long missed = region_probes_missed(state->probes);

	if (missed != state->missed)
		region_count_misses(state->event, missed - state->missed);
	state->missed = missed;
}

static void region_read(struct perf_event *event)
{
	struct region_event *state = to_region_event(event);

	look_for_misses(state);
	if (state->family)
		region_family_set_times(state);
}

/* perf adds to an event's times just after del(), so they are set when it enables the PMU. */
static DEFINE_PER_CPU(struct list_head, stopped_events);

static void region_del(struct perf_event *event, int flags)
{
	struct region_event *state = to_region_event(event);

	look_for_misses(state);
	if (state->family)
		list_move_tail(&state->stopped, this_cpu_ptr(&stopped_events));
}

static void region_pmu_enable(struct pmu *pmu)
{
	struct region_event *state, *next;

	list_for_each_entry_safe(state, next, this_cpu_ptr(&stopped_events), stopped) {
		list_del_init(&state->stopped);
		region_family_set_times(state);
	}
}

static void region_pmu_disable(struct pmu *pmu)
{
}

static void region_ignore(struct perf_event *event, int flags)
{
}

static struct extpmu region_pmu = {
	.pmu = {
		.task_ctx_nr = perf_sw_context,
		.event_init = region_event_init,
		.check_period = region_check_period,
		.pmu_enable = region_pmu_enable,
		.pmu_disable = region_pmu_disable,
		.add = region_add,
		.del = region_del,
		.start = region_ignore,
		.stop = region_ignore,
		.read = region_read,
	},
};

static struct device *region_device;

static int __init region_init(void)
{
	int cpu, err;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&stopped_events, cpu));
	err = region_probes_init();
	if (err)
		return err;
	err = region_config_init();
	if (err)
		goto exit_probes;

	region_device = root_device_register(KBUILD_MODNAME);
	err = PTR_ERR_OR_ZERO(region_device);
	if (err)
		goto exit_config;
	err = devm_extpmu_register_per_task(region_device, &region_pmu, &region_driver, "region");
	if (!err)
		return 0;

	root_device_unregister(region_device);
exit_config:
	region_config_exit();
exit_probes:
	region_probes_exit();
	return err;
}
module_init(region_init);

static void __exit region_exit(void)
{
	root_device_unregister(region_device);
	region_probes_exit();
	region_config_exit();
}
module_exit(region_exit);

MODULE_DESCRIPTION("perf PMU that measures any event between a start and an end trigger");
MODULE_LICENSE("GPL");
