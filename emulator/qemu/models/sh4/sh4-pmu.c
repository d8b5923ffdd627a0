// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The two performance counters of the SH7750 and SH7091, PMCR and PMCTR, as
 * KallistiOS and DreamHAL report them. No vendor's description is public.
 *
 * Counts are worked out on demand, from the CPU's tally, the virtual clock and
 * what tests inject. Only the CPU's own thread comes here.
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"
#include "qemu/log.h"
#include "qemu/timer.h"
#include "exec/address-spaces.h"
#include "hw/qdev-properties.h"
#include "hw/sysbus.h"
#include "sh4-control.h"
#include "sh4-hooks.h"

#define TYPE_SH4_PMU "sh4-pmu"

#define PVR_ADDRESS	0xff000030
#define PMCR_ADDRESS	0xff000084
#define PMCTR_ADDRESS	0xff100004
/* Where a TLB entry can reach a register of P4. */
#define AREA_7(address)	((address) & 0x1fffffff)

#define PMM		0x003f
#define CLKF		0x0100
#define PMCLR		0x2000
#define PMST		0x4000
#define PMEN		0x8000
#define RUN		(PMST | PMEN)

#define FIRST_CYCLE_EVENT	0x21
#define ELAPSED_TIME		0x23
#define COUNTS_PER_BUS_CYCLE	24

struct counter {
	uint16_t pmcr;
	bool reads_zero;
	uint64_t count;
	/* The total of the selected event when @count was last right. */
	uint64_t mark;
};

struct sh4_pmu {
	SysBusDevice parent;
	CPUState *cpu;
	uint32_t pvr;
	struct counter counters[2];

	bool asleep;
	int64_t fell_asleep_ns, slept_ns;

	uint32_t switches, delay, delayed_event, accesses, pauses;
	uint64_t amount, injected[SH4_SELECTORS];
};

/* The kinds in the CPU's tally that add up to each event. */
static const unsigned int executed[SH4_SELECTORS] = {
	[0x03] = BIT(TALLY_SH4_UTLB_MISS),
	[0x09] = BIT(TALLY_LOAD) | BIT(TALLY_SH4_SECOND_LOAD) | BIT(TALLY_STORE),
	[0x10] = BIT(TALLY_BRANCH_DIRECT) | BIT(TALLY_BRANCH_INDIRECT),
	[0x11] = BIT(TALLY_BRANCH_TAKEN),
	[0x12] = BIT(TALLY_SH4_CALL),
	[0x13] = BIT(TALLY_INSN),
	[0x15] = BIT(TALLY_SH4_FPU),
	[0x16] = BIT(TALLY_SH4_INTERRUPT),
	[0x18] = BIT(TALLY_SH4_TRAPA),
};

void sh4_pmu_set_asleep(CPUState *cpu, bool asleep)
{
	struct sh4_pmu *pmu = cpu->tally.model;

	if (!pmu || pmu->asleep == asleep)
		return;
	pmu->asleep = asleep;
	if (asleep)
		pmu->fell_asleep_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	else
		pmu->slept_ns += qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - pmu->fell_asleep_ns;
}

/* How often the event that @pmcr selects has happened since power-on. */
static uint64_t event_total(struct sh4_pmu *pmu, uint16_t pmcr)
{
	unsigned int event = pmcr & PMM;
	uint64_t total = event ? pmu->injected[event] : 0;

	for (unsigned int kinds = executed[event]; kinds; kinds &= kinds - 1)
		total += pmu->cpu->tally.count[ctz32(kinds)];
	if (event == ELAPSED_TIME)
		total += muldiv64(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - pmu->slept_ns,
				  SH4_CLOCK_HZ, NANOSECONDS_PER_SECOND);

	if (pmcr & CLKF && (event == ELAPSED_TIME || (event >= FIRST_CYCLE_EVENT &&
						      pmu->switches & SH4_RATIO_SCALES_STALLS)))
		total *= COUNTS_PER_BUS_CYCLE;
	return total;
}

static bool is_running(const struct counter *counter)
{
	return (counter->pmcr & RUN) == RUN;
}

static void catch_up(struct sh4_pmu *pmu, struct counter *counter)
{
	uint64_t total = event_total(pmu, counter->pmcr);

	if (is_running(counter))
		counter->count = extract64(counter->count + total - counter->mark, 0, 48);
	counter->mark = total;
}

static bool access_is_valid(struct sh4_pmu *pmu, const char *name, hwaddr offset,
			    unsigned int size, unsigned int right_size)
{
	pmu->accesses++;
	if (size == right_size && offset % 4 == 0)
		return true;
	qemu_log_mask(LOG_GUEST_ERROR, "sh4-pmu: %u-byte access to %s + %" HWADDR_PRIu "\n",
		      size, name, offset);
	return false;
}

static uint64_t pmcr_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;

	return access_is_valid(pmu, "PMCR1", offset, size, 2) ? pmu->counters[offset / 4].pmcr : 0;
}

static void pmcr_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;
	struct counter *counter = &pmu->counters[offset / 4];
	bool was_running = is_running(counter);

	if (!access_is_valid(pmu, "PMCR1", offset, size, 2))
		return;
	catch_up(pmu, counter);
	pmu->pauses += was_running && value == (counter->pmcr & ~PMEN);

	counter->pmcr = value & (RUN | CLKF | PMM);
	counter->mark = event_total(pmu, counter->pmcr);
	if (value & PMCLR && !was_running)
		counter->count = 0;
	else if (value & PMCLR && pmu->switches & SH4_CLEAR_STOPS)
		counter->pmcr &= ~RUN;

	if (is_running(counter))
		counter->reads_zero = false;
	else if (was_running && !value)
		counter->reads_zero = !(pmu->switches & SH4_ZEROED_IS_READABLE);
	else if (was_running && !(value & PMCLR))
		counter->reads_zero = pmu->switches & SH4_PAUSED_READS_ZERO;
}

/* Nothing latches the halves: each read sees the count of its own moment. */
static uint64_t pmctr_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;
	struct counter *counter = &pmu->counters[offset / 8];
	uint64_t count;

	if (!access_is_valid(pmu, "PMCTR1H", offset, size, 4))
		return 0;
	catch_up(pmu, counter);
	count = counter->reads_zero ? 0 : counter->count;
	if (pmu->switches & SH4_HIGH_HALF_IS_JUNK)
		count |= (uint64_t)pmu->accesses << 48;

	if (pmu->delay && !--pmu->delay)
		pmu->injected[pmu->delayed_event] += pmu->amount;
	return offset % 8 ? (uint32_t)count : count >> 32;
}

static void refuse_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	qemu_log_mask(LOG_GUEST_ERROR, "sh4-pmu: write to PMCTR or PVR, which are read-only\n");
}

static uint64_t pvr_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;

	return 0x04000000 | pmu->pvr << 8;
}

static uint64_t control_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;
	hwaddr event = (offset - SH4_CONTROL_EVENT_TOTAL) / 4;

	switch (offset) {
	case SH4_CONTROL_ID:
		return SH4_CONTROL_MAGIC;
	case SH4_CONTROL_SWITCHES:
		return pmu->switches;
	case SH4_CONTROL_DELAY:
		return pmu->delay;
	case SH4_CONTROL_ACCESSES:
		return pmu->accesses;
	case SH4_CONTROL_PAUSES:
		return pmu->pauses;
	}
	if (event < SH4_SELECTORS)
		return (uint32_t)event_total(pmu, event);
	qemu_log_mask(LOG_GUEST_ERROR, "sh4-pmu: cannot read control 0x%" HWADDR_PRIx "\n", offset);
	return 0;
}

static void set_switches(struct sh4_pmu *pmu, uint32_t switches)
{
	for (int n = 0; n < ARRAY_SIZE(pmu->counters); n++)
		catch_up(pmu, &pmu->counters[n]);
	pmu->switches = switches;
	/* A switch may have changed the scale of the totals. */
	for (int n = 0; n < ARRAY_SIZE(pmu->counters); n++)
		pmu->counters[n].mark = event_total(pmu, pmu->counters[n].pmcr);
}

static void control_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct sh4_pmu *pmu = opaque;

	switch (offset) {
	case SH4_CONTROL_SWITCHES:
		set_switches(pmu, value);
		break;
	case SH4_CONTROL_AMOUNT_LOW:
	case SH4_CONTROL_AMOUNT_HIGH:
		pmu->amount = deposit64(pmu->amount, (offset - SH4_CONTROL_AMOUNT_LOW) * 8, 32,
					value);
		break;
	case SH4_CONTROL_DELAY:
		pmu->delay = value;
		pmu->delayed_event = 0;
		break;
	case SH4_CONTROL_INJECT:
		if (pmu->delay)
			pmu->delayed_event = value & PMM;
		else
			pmu->injected[value & PMM] += pmu->amount;
		break;
	default:
		qemu_log_mask(LOG_GUEST_ERROR, "sh4-pmu: cannot write control 0x%" HWADDR_PRIx "\n",
			      offset);
	}
}

static const MemoryRegionOps pmcr_ops = { .read = pmcr_read, .write = pmcr_write };
static const MemoryRegionOps pmctr_ops = { .read = pmctr_read, .write = refuse_write };
static const MemoryRegionOps pvr_ops = { .read = pvr_read, .write = refuse_write };
static const MemoryRegionOps control_ops = {
	.read = control_read,
	.write = control_write,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

static void map(struct sh4_pmu *pmu, const MemoryRegionOps *ops, hwaddr address, uint64_t size)
{
	MemoryRegion *region = g_new(MemoryRegion, 1);

	memory_region_init_io(region, OBJECT(pmu), ops, pmu, TYPE_SH4_PMU, size);
	memory_region_add_subregion_overlap(get_system_memory(), address, region, 1);
	if (address != AREA_7(address))
		map(pmu, ops, AREA_7(address), size);
}

void sh4_pmu_create(CPUState *cpu)
{
	struct sh4_pmu *pmu = (struct sh4_pmu *)qdev_new(TYPE_SH4_PMU);

	pmu->cpu = cpu;
	cpu->tally.model = pmu;
	sysbus_realize_and_unref(&pmu->parent, &error_fatal);

	/* Reset values are unknown, and a Dreamcast's loader may leave a counter running. */
	pmu->counters[0].count = 0x123456789abc;
	pmu->counters[1].pmcr = RUN | CLKF | ELAPSED_TIME;

	map(pmu, &pmcr_ops, PMCR_ADDRESS, 8);
	map(pmu, &pmctr_ops, PMCTR_ADDRESS, 16);
	map(pmu, &control_ops, SH4_CONTROL_BASE, 0x1000);
	if (pmu->pvr)
		map(pmu, &pvr_ops, PVR_ADDRESS, 4);
}

static const Property sh4_pmu_properties[] = {
	/* The version code in bits 23:8 of PVR, such as 0x205. 0 keeps the CPU's own. */
	DEFINE_PROP_UINT32("pvr", struct sh4_pmu, pvr, 0),
};

static void sh4_pmu_class_init(ObjectClass *class, void *data)
{
	device_class_set_props(DEVICE_CLASS(class), sh4_pmu_properties);
}

static const TypeInfo sh4_pmu_types[] = {
	{
		.name = TYPE_SH4_PMU,
		.parent = TYPE_SYS_BUS_DEVICE,
		.instance_size = sizeof(struct sh4_pmu),
		.class_init = sh4_pmu_class_init,
	},
};

DEFINE_TYPES(sh4_pmu_types)
