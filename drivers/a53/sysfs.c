// SPDX-License-Identifier: GPL-2.0
/* The files that say what a PMU can do, and what its core is doing. */

#include <linux/security.h>
#include <linux/sysfs.h>

#include <asm/virt.h>

#include "pmu.h"
#include "sample.h"
#include "sysfs.h"

#define TIMINGS		8
#define TIMED_PAIRS	16

static enum a53_obstacle find_obstacle(struct a53_pmu *a53)
{
	enum a53_obstacle sampling = a53_try_sampling(a53);
	enum a53_obstacle state = READ_ONCE(a53->frames.state);

	if (state == A53_PMU_CLOSED && (sampling || a53->linux_core.counters_taken))
		return sampling;
	return state ?: sampling;
}

/* Calls @show with the frames in use, as an open event has them. */
static ssize_t show_in_use(struct device *dev, char *buf,
			   ssize_t (*show)(struct a53_pmu *a53, char *buf))
{
	struct a53_pmu *a53 = to_a53(dev_get_drvdata(dev));
	ssize_t result;

	if (security_locked_down(LOCKDOWN_PERF))
		return -EPERM;

	mutex_lock(&a53->users_lock);
	result = a53_get(a53);
	if (!result) {
		result = show(a53, buf);
		a53_put(a53);
	}
	mutex_unlock(&a53->users_lock);
	return result;
}

#define A53_ATTR_IN_USE(name)								\
static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf)	\
{											\
	return show_in_use(dev, buf, emit_##name);					\
}											\
static DEVICE_ATTR_ADMIN_RO(name)

static ssize_t emit_status(struct a53_pmu *a53, char *buf)
{
	if (!a53->counter_users && !a53->linux_core.counters_taken)
		a53_learn_from_core(a53);
	return sysfs_emit(buf, "%s\n", a53_obstacle_name(find_obstacle(a53)));
}

/* Also brings the counts of restarts and of progress up to date. */
static const char *find_state(struct a53_frames *frames)
{
	enum a53_obstacle obstacle;
	const char *state;

	raw_spin_lock_irq(&frames->lock);
	obstacle = a53_check(frames);
	if (!a53_debug_safe(obstacle))
		state = a53_obstacle_name(obstacle);
	else if (a53_is_awake(frames))
		state = "running";
	else if ((a53_debug_read(frames, EDSCR) & EDSCR_STATUS) == EDSCR_STATUS_RUNNING)
		state = "asleep";
	else
		state = "halted";
	raw_spin_unlock_irq(&frames->lock);
	return state;
}

static ssize_t emit_state(struct a53_pmu *a53, char *buf)
{
	return sysfs_emit(buf, "%s\n", find_state(&a53->frames));
}

static ssize_t emit_restarts(struct a53_pmu *a53, char *buf)
{
	find_state(&a53->frames);
	return sysfs_emit(buf, "%u\n", READ_ONCE(a53->frames.restarts));
}

static ssize_t emit_progress(struct a53_pmu *a53, char *buf)
{
	find_state(&a53->frames);
	return sysfs_emit(buf, "%u\n", READ_ONCE(a53->frames.progress));
}

static ssize_t emit_authentication(struct a53_pmu *a53, char *buf)
{
	struct a53_frames *frames = &a53->frames;
	ssize_t result = -EBUSY;

	raw_spin_lock_irq(&frames->lock);
	if (!frames->pauses)
		result = sysfs_emit(buf, "0x%02x\n", a53_debug_read(frames, CS_AUTHSTATUS));
	raw_spin_unlock_irq(&frames->lock);
	return result;
}

/* Return: the time of so many pairs of the reads that a sample begins with, or U64_MAX. */
static u64 time_accesses(struct a53_frames *frames)
{
	u64 start, ns = U64_MAX;
	int pairs = 0;

	raw_spin_lock_irq(&frames->lock);
	start = ktime_get_ns();
	for (; pairs < TIMED_PAIRS && a53_debug_safe(a53_check(frames)); pairs++)
		if (frames->pc_frame == A53_NO_FRAME)
			a53_debug_read(frames, EDSCR);
		else
			a53_gives_pc(frames);
	/* The clock could otherwise be read before the last access has ended. */
	mb();
	/* With an obstacle, each check takes several accesses. */
	if (pairs == TIMED_PAIRS && !frames->state)
		ns = ktime_get_ns() - start;
	raw_spin_unlock_irq(&frames->lock);
	return ns;
}

static ssize_t emit_access_ns(struct a53_pmu *a53, char *buf)
{
	u64 least = U64_MAX;
	int i;

	for (i = 0; i < TIMINGS; i++)
		least = min(least, time_accesses(&a53->frames));
	return least == U64_MAX ? -EBUSY : sysfs_emit(buf, "%llu\n", least / (2 * TIMED_PAIRS));
}

A53_ATTR_IN_USE(access_ns);
A53_ATTR_IN_USE(authentication);
A53_ATTR_IN_USE(status);
A53_ATTR_IN_USE(state);
A53_ATTR_IN_USE(restarts);
A53_ATTR_IN_USE(progress);

static ssize_t runs_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct a53_pmu *a53 = to_a53(dev_get_drvdata(dev));

	return sysfs_emit(buf, "%s\n", READ_ONCE(a53->linux_core.online) ? "linux" : "firmware");
}
static DEVICE_ATTR_RO(runs);

static ssize_t linux_cpu_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_a53(dev_get_drvdata(dev))->linux_core.cpu);
}
static DEVICE_ATTR_RO(linux_cpu);

static ssize_t memory_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct a53_memory *memory = &to_a53(dev_get_drvdata(dev))->memory;
	const struct a53_range *range;
	int length = 0;

	for (range = memory->ranges; range < memory->ranges + memory->count; range++)
		length += sysfs_emit_at(buf, length, "0x%llx-0x%llx\n", range->start,
					range->start + range->size - 1);
	return length;
}
static DEVICE_ATTR_ADMIN_RO(memory);

static ssize_t halts_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct a53_pmu *a53 = to_a53(dev_get_drvdata(dev));
	struct a53_halt_totals totals;

	raw_spin_lock_irq(&a53->frames.lock);
	totals = a53->halt.totals;
	raw_spin_unlock_irq(&a53->frames.lock);
	return sysfs_emit(buf, "%llu %llu %llu %llu\n", totals.count, totals.longest_ns,
			  totals.halted_ns, totals.running_ns);
}
static DEVICE_ATTR_ADMIN_RO(halts);

#define A53_ATTR_ID(name, format, field)						\
static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf)	\
{											\
	return sysfs_emit(buf, format, to_a53(dev_get_drvdata(dev))->id.field);		\
}											\
static DEVICE_ATTR_RO(name)

A53_ATTR_ID(id_affinity, "0x%08x\n", affinity);
A53_ATTR_ID(id_debug, "0x%08x\n", pidr[A53_DEBUG_FRAME]);
A53_ATTR_ID(id_name, "%s\n", type->name);
A53_ATTR_ID(id_pmu, "0x%08x\n", pidr[A53_PMU_FRAME]);

static struct attribute *a53_attrs[] = {
	&dev_attr_access_ns.attr,
	&dev_attr_authentication.attr,
	&dev_attr_halts.attr,
	&dev_attr_id_affinity.attr,
	&dev_attr_id_debug.attr,
	&dev_attr_id_name.attr,
	&dev_attr_id_pmu.attr,
	&dev_attr_linux_cpu.attr,
	&dev_attr_memory.attr,
	&dev_attr_progress.attr,
	&dev_attr_restarts.attr,
	&dev_attr_runs.attr,
	&dev_attr_state.attr,
	&dev_attr_status.attr,
	NULL
};

const struct attribute_group a53_group = {
	.attrs = a53_attrs,
};

static ssize_t overflow_interrupt_show(struct device *dev, struct device_attribute *attr,
				       char *buf)
{
	return sysfs_emit(buf, "%d\n", to_a53(dev_get_drvdata(dev))->overflow.irq > 0);
}
static DEVICE_ATTR_RO(overflow_interrupt);

static ssize_t counting_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", !to_a53(dev_get_drvdata(dev))->linux_core.counters_taken);
}
static DEVICE_ATTR_RO(counting);

static ssize_t task_ids_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR));
}
static DEVICE_ATTR_RO(task_ids);

static ssize_t kernel_level_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", is_kernel_in_hyp_mode() ? 2 : 1);
}
static DEVICE_ATTR_RO(kernel_level);

static ssize_t counters_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct a53_counters *counters = &to_a53(dev_get_drvdata(dev))->schedule.counters;

	return sysfs_emit(buf, "%lu\n", hweight_long(READ_ONCE(counters->event_counters)));
}
static DEVICE_ATTR_RO(counters);

static ssize_t pc_sample_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const registers[] = {
		[A53_PMU_FRAME] = "pmpcsr", [A53_DEBUG_FRAME] = "edpcsr", [A53_NO_FRAME] = "none",
	};

	return sysfs_emit(buf, "%s\n", registers[to_a53(dev_get_drvdata(dev))->frames.pc_frame]);
}
static DEVICE_ATTR_RO(pc_sample);

static struct attribute *a53_caps_attrs[] = {
	&dev_attr_counters.attr,
	&dev_attr_pc_sample.attr,
	&dev_attr_counting.attr,
	&dev_attr_task_ids.attr,
	&dev_attr_kernel_level.attr,
	&dev_attr_overflow_interrupt.attr,
	NULL
};

const struct attribute_group a53_caps_group = {
	.name = "caps",
	.attrs = a53_caps_attrs,
};
