/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels. Kbuild finds the features and includes this first. */
#ifndef EXTPMU_COMPAT_H
#define EXTPMU_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>
#include <linux/uprobes.h>

#ifndef EXTPMU_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#if defined(CONFIG_X86) && !defined(EXTPMU_HAS_WRMSRQ)
#define wrmsrq wrmsrl
#endif

static inline void extpmu_set_parent(struct pmu *pmu, struct device *parent)
{
#ifdef EXTPMU_HAS_PMU_PARENT
	pmu->parent = parent;
#endif
}

/* The type that was asked for. Since Linux 6.4, perf changes that of its own clocks. */
static inline u32 extpmu_requested_type(const struct perf_event *event)
{
#ifdef EXTPMU_HAS_ORIG_TYPE
	return event->orig_type;
#else
	return event->attr.type;
#endif
}

/* Whether @attr sets a config word past config2. */
static inline bool extpmu_high_config_set(const struct perf_event_attr *attr)
{
	u64 bits = 0;

#ifdef PERF_ATTR_SIZE_VER8
	bits |= attr->config3;
#endif
#ifdef PERF_ATTR_SIZE_VER9
	bits |= attr->config4;
#endif
	return bits;
}

static inline void extpmu_save_raw_data(struct perf_sample_data *data, struct perf_event *event,
					struct perf_raw_record *raw)
{
#if defined(EXTPMU_HAS_RAW_DATA_EVENT)
	perf_sample_save_raw_data(data, event, raw);
#elif defined(EXTPMU_HAS_SAVE_RAW_DATA)
	perf_sample_save_raw_data(data, raw);
#else
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
}

static inline void extpmu_save_callchain(struct perf_sample_data *data,
					 struct perf_callchain_entry *chain)
{
	data->callchain = chain;
	data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
#ifdef EXTPMU_HAS_DYN_SIZE
	data->dyn_size += struct_size(chain, ip, chain->nr);
#endif
}

/* Before Linux 6.3, perf takes no notice: it gives a sample in user mode our zeroed registers. */
static inline void extpmu_save_no_user_regs(struct perf_sample_data *data)
{
#ifdef EXTPMU_HAS_DYN_SIZE
	data->regs_user = (struct perf_regs) { .abi = PERF_SAMPLE_REGS_ABI_NONE };
	data->dyn_size += sizeof(data->regs_user.abi);
	data->sample_flags |= PERF_SAMPLE_REGS_USER;
#endif
}

#ifdef CONFIG_UPROBES

/* These declare a consumer's callbacks, given the parameters that all kernels have. */
#ifdef EXTPMU_HAS_UPROBE_COOKIE
#define EXTPMU_UPROBE_HANDLER(name, ...) name(__VA_ARGS__, __u64 *cookie)
#else
#define EXTPMU_UPROBE_HANDLER(name, ...) name(__VA_ARGS__)
#endif

#ifdef EXTPMU_HAS_UPROBE_FILTER_CTX
#define EXTPMU_UPROBE_FILTER(name, consumer, mm) name(consumer, enum uprobe_filter_ctx why, mm)
#else
#define EXTPMU_UPROBE_FILTER(name, consumer, mm) name(consumer, mm)
#endif

struct extpmu_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
};

static inline int extpmu_uprobe_register(struct extpmu_uprobe *probe)
{
#ifdef EXTPMU_HAS_UPROBE_NOSYNC
	probe->handle = uprobe_register(probe->inode, probe->offset, 0, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
#else
	return uprobe_register(probe->inode, probe->offset, &probe->consumer);
#endif
}

/* Its handlers may run until extpmu_uprobe_unregister_sync(), one of which serves many probes. */
static inline void extpmu_uprobe_unregister_nosync(struct extpmu_uprobe *probe)
{
#ifdef EXTPMU_HAS_UPROBE_NOSYNC
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
#else
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
#endif
}

static inline void extpmu_uprobe_unregister_sync(void)
{
#ifdef EXTPMU_HAS_UPROBE_NOSYNC
	uprobe_unregister_sync();
#endif
}

static inline void extpmu_uprobe_unregister(struct extpmu_uprobe *probe)
{
	extpmu_uprobe_unregister_nosync(probe);
	extpmu_uprobe_unregister_sync();
}

/* arm64 used to step over a probed NOP. It got its test for one along with the change. */
static inline bool extpmu_uprobe_simulates_nop(void)
{
	return __is_defined(EXTPMU_HAS_A64_IS_NOP);
}

#endif /* CONFIG_UPROBES */

#endif
