// SPDX-License-Identifier: GPL-2.0
/* Which core two frames belong to, and whether that is what their node says. */

#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/property.h>

#include <asm/cputype.h>
#include <asm/sysreg.h>
#include <asm/virt.h>

#include "identity.h"

/* In ID_AA64DFR0_EL1, where a hypervisor can hide the PMU. */
#define DFR0_PMU_VERSION	GENMASK(11, 8)
#define DFR0_PMU_NOT_ARMS	0xf

/* The most that a cluster can have, before DynamIQ and with it. */
#define CORES_PER_CLUSTER	4
#define CORES_PER_DYNAMIQ	8
#define CLUSTERS_PER_GROUP	8

/* An ID is spread over four registers, a byte in each. */
static u32 read_id(void __iomem *first)
{
	u32 id = 0;
	int i;

	for (i = 0; i < 4; i++)
		id |= (readl_relaxed(first + 4 * i) & 0xff) << 8 * i;
	return id;
}

static bool has_architecture(enum a53_frame frame, u32 devarch)
{
	if (frame == A53_PMU_FRAME)
		return (devarch & ~CS_DEVARCH_REVISION) == CS_DEVARCH_PMU_V3;
	return (devarch & ~CS_DEVARCH_REVISION & ~CS_DEVARCH_VERSION) == CS_DEVARCH_DEBUG_V8;
}

static int read_frame(struct device *dev, void __iomem * const *base, struct a53_identity *id,
		      enum a53_frame frame, const char *name)
{
	u32 cidr = read_id(base[frame] + CS_CIDR0);

	id->pidr[frame] = read_id(base[frame] + CS_PIDR0);
	id->devarch[frame] = readl_relaxed(base[frame] + CS_DEVARCH);
	if (cidr != CS_CIDR_CORESIGHT || !has_architecture(frame, id->devarch[frame]))
		return dev_err_probe(dev, -ENODEV,
				     "no %s %s frame at that address (CIDR %#x, PIDR %#x, DEVARCH %#x); check the node's reg\n",
				     id->type->name, name, cidr, id->pidr[frame],
				     id->devarch[frame]);
	return 0;
}

/* The debug frame has the core's own part number. That of the PMU frame follows no rule. */
static u32 part_of(const struct a53_identity *id)
{
	return FIELD_GET(CS_PIDR_PART, id->pidr[A53_DEBUG_FRAME]);
}

static bool is_arms(const struct a53_identity *id)
{
	return FIELD_GET(CS_PIDR_DESIGNER, id->pidr[A53_DEBUG_FRAME]) == CS_PIDR_DESIGNER_ARM;
}

static int find_type(struct device *dev, struct a53_identity *id)
{
	const struct a53_cpu_type *claimed = id->type;

	id->type = is_arms(id) ? a53_type_of_part(part_of(id)) : &a53_unknown_type;
	if (claimed == id->type || claimed == &a53_unknown_type)
		return 0;
	return dev_err_probe(dev, -ENODEV,
			     "no %s PMU frame at that address: the node is for part %#x, but the hardware is part %#x, a %s; check the node's compatible and reg\n",
			     claimed->name, claimed->part, part_of(id), id->type->name);
}

/* The tree cannot number the cores, because one that runs firmware need not be in it. */
static unsigned int number_of(u32 mpidr)
{
	unsigned int aff0 = MPIDR_AFFINITY_LEVEL(mpidr, 0), aff1 = MPIDR_AFFINITY_LEVEL(mpidr, 1);
	unsigned int aff2 = MPIDR_AFFINITY_LEVEL(mpidr, 2);

	/* Level 0 then numbers the threads of a core, even if there is only one. */
	if (mpidr & MPIDR_MT_BITMASK)
		return aff2 * CORES_PER_DYNAMIQ + aff1;
	return (aff2 * CLUSTERS_PER_GROUP + aff1) * CORES_PER_CLUSTER + aff0;
}

static enum a53_frame find_pc_frame(u32 pmdevid, u32 eddevid)
{
	if (FIELD_GET(CS_DEVID_PC_SAMPLE, pmdevid) >= PMDEVID_PMPCSR)
		return A53_PMU_FRAME;
	/* With VHE, Linux's thread ID is in CONTEXTIDR_EL2, which EDVIDSR does not show. */
	if (FIELD_GET(CS_DEVID_PC_SAMPLE, eddevid) == EDDEVID_EDVIDSR && !is_kernel_in_hyp_mode())
		return A53_DEBUG_FRAME;
	return A53_NO_FRAME;
}

/* @base has the mapping of each frame. */
int a53_identify(struct device *dev, void __iomem * const *base, struct a53_identity *id)
{
	u32 eddevid;
	int err;

	id->type = device_get_match_data(dev);
	err = read_frame(dev, base, id, A53_PMU_FRAME, "PMU") ?:
	      read_frame(dev, base, id, A53_DEBUG_FRAME, "debug");
	if (err)
		return err;

	id->affinity = readl_relaxed(base[A53_PMU_FRAME] + CS_DEVAFF0);
	if (id->affinity != readl_relaxed(base[A53_DEBUG_FRAME] + CS_DEVAFF0))
		return dev_err_probe(dev, -EINVAL,
				     "the two frames belong to different cores; check the node's reg\n");
	id->number = number_of(id->affinity);

	eddevid = readl_relaxed(base[A53_DEBUG_FRAME] + CS_DEVID);
	if (eddevid & EDDEVID_DEBUG_POWER)
		return dev_err_probe(dev, -EOPNOTSUPP,
				     "this core's frames lose their power with it (FEAT_DoPD), so no access is safe; disable the node\n");
	id->pc_frame = find_pc_frame(readl_relaxed(base[A53_PMU_FRAME] + CS_DEVID), eddevid);
	return find_type(dev, id);
}

/*
 * The watched core is often off at probe, and its PMCEID out of reach. This CPU's
 * own is the next best guide, if it is of the same kind.
 */
u64 a53_guess_common_events(const struct a53_identity *id)
{
	unsigned int pmu_version;
	u64 events = 0;

	preempt_disable();
	pmu_version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));
	if (is_arms(id) && read_cpuid_implementor() == ARM_CPU_IMP_ARM &&
	    read_cpuid_part_number() == part_of(id) &&
	    pmu_version && pmu_version != DFR0_PMU_NOT_ARMS)
		events = read_sysreg(pmceid1_el0) << 32 | lower_32_bits(read_sysreg(pmceid0_el0));
	preempt_enable();
	/* Xen announces a PMU, but reads those registers as zero. */
	return events & BIT(A53_EVENT_CPU_CYCLES) ? events : id->type->usual_common_events;
}
