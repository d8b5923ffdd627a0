/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_SH4_H
#define EXTPMU_SH4_H

#include <linux/bits.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>

#include <extpmu/perf-internals.h>
#include <extpmu/pmu.h>

#define SH4_COUNTERS	2

/* The bits of a counter's control register. attr.config and hw.config use them too. */
#define PMCR_PMM	GENMASK(5, 0)	/* the event */
#define PMCR_CLKF	BIT(8)		/* ratio mode */
#define PMCR_PMCLR	BIT(13)
#define PMCR_PMST	BIT(14)
#define PMCR_PMEN	BIT(15)

/**
 * struct sh4_counter - one of the two counters
 * @pmcr: its control register
 * @pmctr: its count, high word first
 * @event: the event that is started on it, or NULL
 * @count: its count when last read
 * @read_at: the time of that read; kept only if mainline's driver is present
 */
struct sh4_counter {
	void __iomem *pmcr, *pmctr;
	struct perf_event *event;
	u64 count;
	u64 read_at;
};

/**
 * struct sh4_pmu - the unit
 * @ext: what the core sees
 * @counters: guarded by turning interrupts off, as an SH-4 has one CPU
 * @mainline: the kernel's own PMU for the same registers, or NULL
 * @mainline_context: where that one's system-wide events are
 * @loss_warning: logs that mainline's driver took a counter from us
 * @poll: reads the counters before they can wrap
 * @poll_lock: guards @open_events
 * @open_events: the number of open events; @poll runs unless it is 0
 */
struct sh4_pmu {
	struct extpmu ext;
	struct sh4_counter counters[SH4_COUNTERS];
	struct pmu *mainline;
	struct perf_event_context *mainline_context;
	struct irq_work loss_warning;
	struct hrtimer poll;
	struct mutex poll_lock;	/* guards @open_events */
	unsigned int open_events;
};

static inline struct sh4_pmu *to_sh4(struct pmu *pmu)
{
	return container_of(pmu, struct sh4_pmu, ext.pmu);
}

/* counters.c */
void sh4_init_counters(struct sh4_pmu *sh4, void __iomem *pmcr, void __iomem *pmctr);
extern const struct extpmu_event_ops sh4_counter_ops;

/* events.c */
extern const struct extpmu_driver sh4_driver;

/* mainline.c */
int sh4_find_mainline(struct sh4_pmu *sh4);
unsigned long sh4_mainline_counters(struct extpmu *ext);
void sh4_report_loss(struct perf_event *event, u64 lost_ns);

#endif
