// SPDX-License-Identifier: GPL-2.0
/*
 * The counting. The two counters restart with every program, so there is no
 * difference to take: a program's totals are read once it has ended, and go to
 * the events that held the counters when it started. perf's callbacks only note
 * who holds them, and touch no register.
 */

#include <linux/math64.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include <extpmu/pmu.h>

#include "pmu.h"
#include "regs.h"

#define CFG_UNKNOWN U32_MAX

/* Scaled counts can be trusted while this many programs fit in one of perf's turns. */
#define MIN_PROGRAMS_PER_TURN 4

/**
 * struct mvp_pmu - the counters of one MVP
 * @ext: the PMU
 * @regmap: its registers
 * @clk: its clock
 * @version: its IPVERSION
 * @schedule_lock: guards the fields from here to @program_lock
 * @started: the events that perf has started, by counter
 * @holders: @started, as it was when perf last finished a change
 * @changes: how many of perf's changes are under way
 * @crowded: an enabled event is waiting for a counter
 * @crowded_since_ns: from when the current program has overlapped that, or 0
 * @program_lock: guards the rest, and keeps @credited open
 * @credited: @holders, as it was when the current program started
 * @wrapped: what each counter has lost to wrapping in this program
 * @cfg: our bits of CFG
 * @warned_of_length: since an event was last opened
 */
struct mvp_pmu {
	struct extpmu ext;
	struct regmap *regmap;
	struct clk *clk;
	u32 version;

	raw_spinlock_t schedule_lock;
	struct perf_event *started[MVP_COUNTERS];
	struct perf_event *holders[MVP_COUNTERS];
	unsigned int changes;
	bool crowded;
	u64 crowded_since_ns;

	struct mutex program_lock;	/* taken before @schedule_lock */
	struct perf_event *credited[MVP_COUNTERS];
	u64 wrapped[MVP_COUNTERS];
	u32 cfg;
	bool warned_of_length;
};

static struct mvp_pmu *to_mvp_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct mvp_pmu, ext.pmu);
}

/**
 * mvp_pmu_starting() - a program is about to start
 * @pmu: its MVP's counters
 *
 * Return: 0 or a negative error number
 */
int mvp_pmu_starting(struct mvp_pmu *pmu)
{
	unsigned int counter;
	u32 cfg = 0;
	int err = 0;

	mutex_lock(&pmu->program_lock);
	raw_spin_lock_irq(&pmu->schedule_lock);
	memcpy(pmu->credited, pmu->holders, sizeof(pmu->credited));
	pmu->crowded_since_ns = pmu->crowded ? ktime_get_ns() : 0;
	raw_spin_unlock_irq(&pmu->schedule_lock);

	for (counter = 0; counter < MVP_COUNTERS; counter++) {
		pmu->wrapped[counter] = 0;
		if (pmu->credited[counter])
			cfg |= MVP_CFG_PERFCNTEN |
			       MVP_CFG_SELECT(counter, pmu->credited[counter]->attr.config);
	}
	if (cfg != pmu->cfg) {
		err = regmap_update_bits(pmu->regmap, MVP_CFG,
					 MVP_CFG_PERFCNTEN | MVP_CFG_SELECTORS, cfg);
		pmu->cfg = err ? CFG_UNKNOWN : cfg;
	}
	mutex_unlock(&pmu->program_lock);
	return err;
}

/**
 * mvp_pmu_overflowed() - a counter's overflow flag was set, and is now clear
 * @pmu: the counters
 * @counter: which one
 * @latency_ns: how long the flag may have been set
 */
void mvp_pmu_overflowed(struct mvp_pmu *pmu, unsigned int counter, u64 latency_ns)
{
	u64 cycles = mul_u64_u64_div_u64(latency_ns, clk_get_rate(pmu->clk), NSEC_PER_SEC);

	mutex_lock(&pmu->program_lock);
	pmu->wrapped[counter] += MVP_COUNTER_RANGE;
	if (pmu->credited[counter] && cycles >= MVP_COUNTER_RANGE)
		pr_warn_ratelimited("%s: an overflow waited %llu ms, so a count may lack a multiple of 2^24; raise the priority of the interrupt's thread\n",
				    pmu->ext.pmu.name, div_u64(latency_ns, NSEC_PER_MSEC));
	mutex_unlock(&pmu->program_lock);
}

/* Keeps the whole device from being removed, until extpmu_put() of the result. */
struct extpmu *mvp_pmu_get(struct mvp_pmu *pmu)
{
	return extpmu_get(&pmu->ext) ? &pmu->ext : NULL;
}

struct delivery {
	struct perf_event *event;
	struct extpmu_sample sample;
};

static void deliver(void *data)
{
	struct delivery *delivery = data;

	extpmu_output_sample(delivery->event, &delivery->sample);
}

/* The submitter waits for this, which bounds the rate of samples. */
static void sample_program(struct perf_event *event, u64 count, u64 ip)
{
	struct delivery delivery = {
		.event = event,
		.sample = {
			.ip = ip,
			.period = count,
			.pid = task_tgid_nr_ns(current, event->ns),
			.tid = task_pid_nr_ns(current, event->ns),
			.cpu = raw_smp_processor_id(),
		},
	};

	if (smp_call_function_single(READ_ONCE(event->cpu), deliver, &delivery, true))
		extpmu_lose_samples(event, 1);
}

static void check_length(struct mvp_pmu *pmu)
{
	int turn_ms = READ_ONCE(pmu->ext.pmu.hrtimer_interval_ms);
	u64 ns;

	/* Only mvp_pmu_starting() clears it, and the common case should take no lock. */
	if (!data_race(pmu->crowded_since_ns) || pmu->warned_of_length)
		return;

	raw_spin_lock_irq(&pmu->schedule_lock);
	ns = ktime_get_ns() - pmu->crowded_since_ns;
	raw_spin_unlock_irq(&pmu->schedule_lock);
	if (ns * MIN_PROGRAMS_PER_TURN <= (u64)turn_ms * NSEC_PER_MSEC)
		return;

	pmu->warned_of_length = true;
	pr_warn_ratelimited("%s: a program took %llu us while events took turns of %d ms, so scaled counts are unreliable; count two events at a time, or raise perf_event_mux_interval_ms\n",
			    pmu->ext.pmu.name, div_u64(ns, NSEC_PER_USEC), turn_ms);
}

static void credit_program(struct mvp_pmu *pmu, u64 ip)
{
	u64 counts[MVP_COUNTERS];
	unsigned int counter, low;

	/* Even one that is not held: it may be the read that clears it, and not START. */
	for (counter = 0; counter < MVP_COUNTERS; counter++) {
		if (regmap_read(pmu->regmap, MVP_PERFCNT(counter), &low)) {
			pr_warn_ratelimited("%s: a program went uncounted, because the bus failed\n",
					    pmu->ext.pmu.name);
			low = 0;
		}
		counts[counter] = pmu->wrapped[counter] + low;
		if (pmu->credited[counter])
			local64_add(counts[counter], &pmu->credited[counter]->count);
	}

	/* After both are credited, since a sample can read its whole group. */
	for (counter = 0; counter < MVP_COUNTERS; counter++) {
		struct perf_event *event = pmu->credited[counter];

		if (event && is_sampling_event(event) && counts[counter])
			sample_program(event, counts[counter], ip);
	}
}

/**
 * mvp_pmu_ended() - a program has finished, faulted or been stopped
 * @pmu: its MVP's counters
 * @ip: the user address to credit it to
 */
void mvp_pmu_ended(struct mvp_pmu *pmu, u64 ip)
{
	mutex_lock(&pmu->program_lock);
	if (pmu->cfg & MVP_CFG_PERFCNTEN)
		credit_program(pmu, ip);
	check_length(pmu);
	mutex_unlock(&pmu->program_lock);
}

/*
 * To change anything, perf takes events off and puts them back. A program that
 * starts meanwhile on another CPU must not find the counters unheld.
 */
static void mvp_begin_change(struct extpmu *ext)
{
	struct mvp_pmu *pmu = to_mvp_pmu(&ext->pmu);
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->schedule_lock, flags);
	pmu->changes++;
	raw_spin_unlock_irqrestore(&pmu->schedule_lock, flags);
}

static void publish_holders(struct mvp_pmu *pmu)
{
	if (!pmu->changes)
		memcpy(pmu->holders, pmu->started, sizeof(pmu->holders));
}

static void mvp_end_change(struct extpmu *ext)
{
	struct mvp_pmu *pmu = to_mvp_pmu(&ext->pmu);
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->schedule_lock, flags);
	pmu->changes--;
	publish_holders(pmu);
	raw_spin_unlock_irqrestore(&pmu->schedule_lock, flags);
}

static void set_started(struct mvp_pmu *pmu, int counter, struct perf_event *event)
{
	raw_spin_lock(&pmu->schedule_lock);
	pmu->started[counter] = event;
	/* If an event is still waiting, perf's next turn shows it again. */
	pmu->crowded = false;
	publish_holders(pmu);
	raw_spin_unlock(&pmu->schedule_lock);
}

static void mvp_event_start(struct perf_event *event)
{
	set_started(to_mvp_pmu(event->pmu), event->hw.idx, event);
}

static void mvp_event_stop(struct perf_event *event)
{
	set_started(to_mvp_pmu(event->pmu), event->hw.idx, NULL);
}

/* The count already has every program that has ended. */
static void mvp_event_read(struct perf_event *event)
{
}

static int mvp_pick_counter(struct perf_event *event, unsigned long used)
{
	struct mvp_pmu *pmu = to_mvp_pmu(event->pmu);

	if (ffz(used) < MVP_COUNTERS)
		return ffz(used);

	/* Otherwise this is only the trial of a new group. */
	if (event->attach_state & PERF_ATTACH_CONTEXT) {
		raw_spin_lock(&pmu->schedule_lock);
		pmu->crowded = true;
		if (!pmu->crowded_since_ns)
			pmu->crowded_since_ns = ktime_get_ns();
		raw_spin_unlock(&pmu->schedule_lock);
	}
	return -EAGAIN;
}

static int mvp_event_open(struct perf_event *event)
{
	struct mvp_pmu *pmu = to_mvp_pmu(event->pmu);

	/* Each program is one sample, so perf has no period to adjust. */
	event->attr.freq = 0;

	mutex_lock(&pmu->program_lock);
	pmu->warned_of_length = false;
	mutex_unlock(&pmu->program_lock);
	return 0;
}

static void mvp_event_close(struct perf_event *event)
{
	struct mvp_pmu *pmu = to_mvp_pmu(event->pmu);
	unsigned int counter;

	mutex_lock(&pmu->program_lock);
	raw_spin_lock_irq(&pmu->schedule_lock);
	for (counter = 0; counter < MVP_COUNTERS; counter++) {
		if (pmu->holders[counter] == event)
			pmu->holders[counter] = NULL;
		if (pmu->credited[counter] == event)
			pmu->credited[counter] = NULL;
	}
	raw_spin_unlock_irq(&pmu->schedule_lock);
	mutex_unlock(&pmu->program_lock);
}

static const struct extpmu_event_ops mvp_event_ops = {
	.open = mvp_event_open,
	.close = mvp_event_close,
	.pick_counter = mvp_pick_counter,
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
	return sysfs_emit(buf, "%lu\n", clk_get_rate(to_mvp_pmu(dev_get_drvdata(dev))->clk));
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
	.begin_change = mvp_begin_change,
	.end_change = mvp_end_change,
};

/* Return: the PMU mvp_@id, or an ERR_PTR(). */
struct mvp_pmu *devm_mvp_pmu_register(struct device *dev, struct regmap *regmap, struct clk *clk,
				      unsigned int id, u32 version)
{
	const char *name = devm_kasprintf(dev, GFP_KERNEL, "mvp_%u", id);
	struct mvp_pmu *pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	int err;

	if (!name || !pmu)
		return ERR_PTR(-ENOMEM);

	pmu->regmap = regmap;
	pmu->clk = clk;
	pmu->version = version;
	pmu->cfg = CFG_UNKNOWN;
	raw_spin_lock_init(&pmu->schedule_lock);
	mutex_init(&pmu->program_lock);

	err = devm_extpmu_register(dev, &pmu->ext, &mvp_extpmu_driver, name);
	return err ? ERR_PTR(err) : pmu;
}
