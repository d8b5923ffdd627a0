// SPDX-License-Identifier: GPL-2.0
/*
 * The two 48-bit counters. Reports on how they stop and clear disagree, so this
 * file keeps to what all of them allow: read a counter only while it runs, and
 * clear it only while it is stopped.
 */

#include <linux/bitops.h>
#include <linux/io.h>
#include <linux/sched/clock.h>

#include "sh4.h"

#define PMCR_STRIDE	4
#define PMCTR_STRIDE	8
#define PMCTR_HIGH	0
#define PMCTR_LOW	4
#define COUNT_MASK	GENMASK_ULL(47, 0)

/* The fastest wrap, in ratio mode on a Dreamcast, takes 32 hours. */
#define POLL_INTERVAL	ktime_set(3600, 0)

static struct sh4_counter *counter_of(struct perf_event *event)
{
	return &to_sh4(event->pmu)->counters[event->hw.idx];
}

static u16 running_pmcr(struct perf_event *event)
{
	return event->hw.config | PMCR_PMST | PMCR_PMEN;
}

static u64 read_count(struct sh4_counter *counter)
{
	/* The rest of the high word is undefined. */
	u16 first_high = __raw_readl(counter->pmctr + PMCTR_HIGH);
	u32 low = __raw_readl(counter->pmctr + PMCTR_LOW);
	u16 high = __raw_readl(counter->pmctr + PMCTR_HIGH);

	/*
	 * The halves are not latched, so a carry can come between the reads. One more read
	 * settles it, because the next carry is over a second away.
	 */
	if (high != first_high)
		low = __raw_readl(counter->pmctr + PMCTR_LOW);
	return (u64)high << 32 | low;
}

static void collect(struct sh4_counter *counter)
{
	u64 count = read_count(counter);

	local64_add((count - counter->count) & COUNT_MASK, &counter->event->count);
	counter->count = count;
}

static void restart(struct sh4_counter *counter)
{
	__raw_writew(0, counter->pmcr);
	__raw_writew(PMCR_PMCLR, counter->pmcr);
	__raw_writew(running_pmcr(counter->event), counter->pmcr);
	counter->count = 0;
}

/*
 * Updates the count where mainline's driver may have touched the counter.
 *
 * Return: false if that driver is using the counter now.
 */
static bool collect_beside_mainline(struct sh4_pmu *sh4, struct sh4_counter *counter)
{
	struct perf_event *event = counter->event;
	u16 pmcr = __raw_readw(counter->pmcr);
	u64 now = local_clock();
	/* PMCR looks unchanged if mainline counts the same event, so check its events too. */
	bool taken = sh4_mainline_counters(&sh4->ext) & BIT(event->hw.idx);

	if (taken || (pmcr | PMCR_PMEN) != running_pmcr(event)) {
		sh4_report_loss(event, now - counter->read_at);
		if (!taken)
			restart(counter);
	} else if (pmcr & PMCR_PMEN) {
		collect(counter);
	} else {
		/* Mainline pauses both counters whenever perf reschedules its events. */
		__raw_writew(running_pmcr(event), counter->pmcr);
		collect(counter);
		__raw_writew(pmcr, counter->pmcr);
	}
	counter->read_at = now;
	return !taken;
}

/* Return: whether the counter is still ours to write. */
static bool update(struct perf_event *event)
{
	struct sh4_pmu *sh4 = to_sh4(event->pmu);

	if (sh4->mainline)
		return collect_beside_mainline(sh4, counter_of(event));
	collect(counter_of(event));
	return true;
}

static void sh4_read(struct perf_event *event)
{
	update(event);
}

static void sh4_start(struct perf_event *event)
{
	struct sh4_counter *counter = counter_of(event);

	if (to_sh4(event->pmu)->mainline)
		counter->read_at = local_clock();
	counter->event = event;
	restart(counter);
}

static void sh4_stop(struct perf_event *event)
{
	struct sh4_counter *counter = counter_of(event);

	if (update(event))
		__raw_writew(0, counter->pmcr);
	counter->event = NULL;
}

/* Takes the highest free counter, because mainline's driver takes the lowest. */
static int sh4_pick_counter(struct perf_event *event, unsigned long used)
{
	unsigned long unused = ~used & GENMASK(SH4_COUNTERS - 1, 0);

	return unused ? (int)__fls(unused) : -EAGAIN;
}

/* Reads the counters before they wrap. As an interrupt, it cannot be starved by a task. */
static enum hrtimer_restart sh4_poll(struct hrtimer *timer)
{
	struct sh4_pmu *sh4 = container_of(timer, struct sh4_pmu, poll);
	int n;

	for (n = 0; n < SH4_COUNTERS; n++)
		if (sh4->counters[n].event)
			update(sh4->counters[n].event);
	hrtimer_forward_now(timer, POLL_INTERVAL);
	return HRTIMER_RESTART;
}

static int sh4_open(struct perf_event *event)
{
	struct sh4_pmu *sh4 = to_sh4(event->pmu);

	mutex_lock(&sh4->poll_lock);
	if (!sh4->open_events++)
		hrtimer_start(&sh4->poll, POLL_INTERVAL, HRTIMER_MODE_REL_HARD);
	mutex_unlock(&sh4->poll_lock);
	return 0;
}

static void sh4_close(struct perf_event *event)
{
	struct sh4_pmu *sh4 = to_sh4(event->pmu);

	mutex_lock(&sh4->poll_lock);
	if (!--sh4->open_events) {
		hrtimer_cancel(&sh4->poll);
		irq_work_sync(&sh4->loss_warning);
	}
	mutex_unlock(&sh4->poll_lock);
}

const struct extpmu_event_ops sh4_counter_ops = {
	.open = sh4_open,
	.close = sh4_close,
	.pick_counter = sh4_pick_counter,
	.start = sh4_start,
	.stop = sh4_stop,
	.read = sh4_read,
};

void sh4_init_counters(struct sh4_pmu *sh4, void __iomem *pmcr, void __iomem *pmctr)
{
	int n;

	for (n = 0; n < SH4_COUNTERS; n++) {
		sh4->counters[n].pmcr = pmcr + n * PMCR_STRIDE;
		sh4->counters[n].pmctr = pmctr + n * PMCTR_STRIDE;
	}
	mutex_init(&sh4->poll_lock);
	hrtimer_setup(&sh4->poll, sh4_poll, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
}
