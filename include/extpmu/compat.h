/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels. Kbuild finds the features and includes this first. */
#ifndef EXTPMU_COMPAT_H
#define EXTPMU_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_MAJOR * 1000 + LINUX_VERSION_PATCHLEVEL < 6001
#error "extpmu needs Linux 6.1 or later"
#endif

#include <linux/hrtimer.h>
#include <linux/perf_event.h>

#ifndef EXTPMU_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

static inline void extpmu_set_parent(struct pmu *pmu, struct device *parent)
{
#ifdef EXTPMU_HAS_PMU_PARENT
	pmu->parent = parent;
#endif
}

/* Whether @attr sets a config word past config1. */
static inline bool extpmu_high_config_set(const struct perf_event_attr *attr)
{
	u64 bits = attr->config2;

#ifdef PERF_ATTR_SIZE_VER8
	bits |= attr->config3;
#endif
#ifdef PERF_ATTR_SIZE_VER9
	bits |= attr->config4;
#endif
	return bits;
}

#endif
