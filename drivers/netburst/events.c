// SPDX-License-Identifier: GPL-2.0
/* OProfile's Pentium 4 events, and their names in sysfs. */

#include <linux/bitops.h>
#include <linux/device.h>
#include <linux/nospec.h>

#include <asm/perf_event_p4.h>

#include "netburst.h"

/* Indexed by the p4 driver's event number. The names of the bits are from Intel's manual. */
static const struct netburst_event netburst_events[] = {
	[P4_EVENT_GLOBAL_POWER_EVENTS] = {
		"global_power_events", NETBURST_BPU_COUNTER, 0x01, { "running" },
	},
	[P4_EVENT_BRANCH_RETIRED] = {
		"branch_retired", NETBURST_CRU_ESCR2, 0x0c, { "mmnp", "mmnm", "mmtp", "mmtm" },
	},
	[P4_EVENT_MISPRED_BRANCH_RETIRED] = {
		"mispred_branch_retired", NETBURST_CRU_ESCR0, 0x01, { "nbogus" },
	},
	/* OProfile's default is 0, which counts nothing. */
	[P4_EVENT_BPU_FETCH_REQUEST] = {
		"bpu_fetch_request", NETBURST_BPU_COUNTER, 0x01, { "tcmiss" },
	},
	[P4_EVENT_ITLB_REFERENCE] = {
		"itlb_reference", NETBURST_BPU_COUNTER, 0x07, { "hit", "miss", "hit_uc" },
	},
	[P4_EVENT_MEMORY_CANCEL] = {
		"memory_cancel", NETBURST_DAC_ESCR, 0x08, { [2] = "st_rb_full", "64k_conf" },
	},
	[P4_EVENT_MEMORY_COMPLETE] = {
		"memory_complete", NETBURST_SAAT_ESCR, 0x03, { "lsc", "ssc" },
		.rejected_bits = 0x0c,
	},
	[P4_EVENT_LOAD_PORT_REPLAY] = {
		"load_port_replay", NETBURST_SAAT_ESCR, 0x02, { [1] = "split_ld" },
	},
	[P4_EVENT_STORE_PORT_REPLAY] = {
		"store_port_replay", NETBURST_SAAT_ESCR, 0x02, { [1] = "split_st" },
	},
	[P4_EVENT_MOB_LOAD_REPLAY] = {
		"mob_load_replay", NETBURST_BPU_COUNTER, 0x3a,
		{ [1] = "no_sta", [3] = "no_std", "partial_data", "unalgn_addr" },
	},
	[P4_EVENT_BSQ_CACHE_REFERENCE] = {
		"bsq_cache_reference", NETBURST_BPU_COUNTER, 0x73f,
		{
			"rd_2ndl_hits", "rd_2ndl_hite", "rd_2ndl_hitm",
			"rd_3rdl_hits", "rd_3rdl_hite", "rd_3rdl_hitm",
			[8] = "rd_2ndl_miss", "rd_3rdl_miss", "wr_2ndl_miss",
		},
	},
	[P4_EVENT_X87_ASSIST] = {
		"x87_assist", NETBURST_CRU_ESCR2, 0x1f, { "fpsu", "fpso", "poao", "poau", "prea" },
	},
	/* The p4 driver misnames bit 2, and accepts bit 1, which is undefined. */
	[P4_EVENT_MACHINE_CLEAR] = {
		"machine_clear", NETBURST_CRU_ESCR2, 0x01, { "clear", [2] = "moclear" },
		.rejected_bits = 0x40,
	},
	[P4_EVENT_TC_MS_XFER] = {
		"tc_ms_xfer", NETBURST_MS_ESCR, 0x01, { "cisc" },
	},
	[P4_EVENT_UOP_QUEUE_WRITES] = {
		"uop_queue_writes", NETBURST_MS_ESCR, 0x07,
		{ "from_tc_build", "from_tc_deliver", "from_rom" },
	},
	/* OProfile's default leaves out instructions that uop_type has tagged. */
	[P4_EVENT_INSTR_RETIRED] = {
		"instr_retired", NETBURST_CRU_ESCR0, 0x03,
		{ "nbogusntag", "nbogustag", "bogusntag", "bogustag" },
	},
	[P4_EVENT_UOPS_RETIRED] = {
		"uops_retired", NETBURST_CRU_ESCR0, 0x01, { "nbogus", "bogus" },
	},
	/* The first only tags uops, and the second counts them. */
	[P4_EVENT_UOP_TYPE] = {
		"uop_type", NETBURST_RAT_ESCR, 0x02, { [1] = "tagloads", "tagstores" },
	},
	[P4_EVENT_FRONT_END_EVENT] = {
		"front_end_event", NETBURST_CRU_ESCR2, 0x01, { "nbogus", "bogus" },
	},
	/* OProfile's default for these two includes the rejected bit. */
	[P4_EVENT_RETIRED_MISPRED_BRANCH_TYPE] = {
		"retired_mispred_branch_type", NETBURST_TBPU_ESCR, 0x1e,
		{ [1] = "conditional", "call", "return", "indirect" },
		.rejected_bits = 0x01,
	},
	[P4_EVENT_RETIRED_BRANCH_TYPE] = {
		"retired_branch_type", NETBURST_TBPU_ESCR, 0x1e,
		{ [1] = "conditional", "call", "return", "indirect" },
		.rejected_bits = 0x01,
	},
};

/* Return: the event that has this index in the p4 driver, or NULL. */
const struct netburst_event *netburst_find_event(unsigned int index)
{
	if (index >= ARRAY_SIZE(netburst_events))
		return NULL;
	index = array_index_nospec(index, ARRAY_SIZE(netburst_events));
	return netburst_events[index].name ? &netburst_events[index] : NULL;
}

unsigned int netburst_usable_bits(const struct netburst_event *event)
{
	unsigned int bit, bits = 0;

	for (bit = 0; bit < NETBURST_MASK_BITS; bit++)
		if (event->bits[bit])
			bits |= BIT(bit);
	return bits;
}

/* Return: the entry after the last one filled, or NULL if memory ran out. */
static struct extpmu_event_name *netburst_name_event(struct device *dev, unsigned int index,
						     struct extpmu_event_name *next)
{
	const struct netburst_event *event = &netburst_events[index];
	unsigned long bit, bits = netburst_usable_bits(event);

	/*
	 * perf ORs a user's terms into these. A default umask could then not be replaced,
	 * so a separate term asks for the default.
	 */
	*next++ = (struct extpmu_event_name) {
		.name = event->name,
		.config = index,
		.terms = ",default=1",
	};
	for_each_set_bit(bit, &bits, NETBURST_MASK_BITS) {
		next->name = devm_kasprintf(dev, GFP_KERNEL, "%s.%s", event->name,
					    event->bits[bit]);
		next->config = index;
		next->terms = devm_kasprintf(dev, GFP_KERNEL, ",umask=0x%02lx", BIT(bit));
		if (!next->name || !next->terms)
			return NULL;
		next++;
	}
	return next;
}

/* Return: the names EVENT and EVENT.BIT for all events, or NULL if memory ran out. */
const struct extpmu_event_name *devm_netburst_event_names(struct device *dev)
{
	struct extpmu_event_name *names, *next;
	unsigned int index, count = 0;

	for (index = 0; index < ARRAY_SIZE(netburst_events); index++)
		if (netburst_events[index].name)
			count += 1 + hweight32(netburst_usable_bits(&netburst_events[index]));

	names = devm_kcalloc(dev, count + 1, sizeof(*names), GFP_KERNEL);
	for (index = 0, next = names; next && index < ARRAY_SIZE(netburst_events); index++)
		if (netburst_events[index].name)
			next = netburst_name_event(dev, index, next);
	return next ? names : NULL;
}
