// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "events.h"

const struct hardware_event hardware_events[] = {
	{ "global_power_events",	0x13, 6, 0x3a2,  0, 0x01, "running" },
	{ "branch_retired",		0x06, 5, 0x3cc, 12, 0x0c, "mmnp mmnm mmtp mmtm" },
	{ "mispred_branch_retired",	0x03, 4, 0x3b8, 12, 0x01, "nbogus" },
	{ "bpu_fetch_request",		0x03, 0, 0x3b2,  0, 0x01, "tcmiss" },
	{ "itlb_reference",		0x18, 3, 0x3b6,  0, 0x07, "hit miss hit_uc" },
	{ "memory_cancel",		0x02, 5, 0x3a8,  8, 0x08, "- - st_rb_full 64k_conf" },
	{ "memory_complete",		0x08, 2, 0x3ae,  8, 0x03, "lsc ssc ! !" },
	{ "load_port_replay",		0x04, 2, 0x3ae,  8, 0x02, "- split_ld" },
	{ "store_port_replay",		0x05, 2, 0x3ae,  8, 0x02, "- split_st" },
	{ "mob_load_replay",		0x03, 2, 0x3aa,  0, 0x3a,
	  "- no_sta - no_std partial_data unalgn_addr" },
	{ "bsq_cache_reference",	0x0c, 7, 0x3a0,  0, 0x73f,
	  "rd_2ndl_hits rd_2ndl_hite rd_2ndl_hitm rd_3rdl_hits rd_3rdl_hite rd_3rdl_hitm "
	  /* Bit 6 */ "- - rd_2ndl_miss rd_3rdl_miss wr_2ndl_miss" },
	{ "x87_assist",			0x03, 5, 0x3cc, 12, 0x1f, "fpsu fpso poao poau prea" },
	{ "machine_clear",		0x02, 5, 0x3cc, 12, 0x01, "clear - moclear - - - !" },
	{ "tc_ms_xfer",			0x05, 0, 0x3c0,  4, 0x01, "cisc" },
	{ "uop_queue_writes",		0x09, 0, 0x3c0,  4, 0x07,
	  "from_tc_build from_tc_deliver from_rom" },
	{ "instr_retired",		0x02, 4, 0x3b8, 12, 0x03,
	  "nbogusntag nbogustag bogusntag bogustag" },
	{ "uops_retired",		0x01, 4, 0x3b8, 12, 0x01, "nbogus bogus" },
	{ "uop_type",			0x02, 2, 0x3bc, 12, 0x02, "- tagloads tagstores" },
	{ "front_end_event",		0x08, 5, 0x3cc, 12, 0x01, "nbogus bogus" },
	{ "retired_mispred_branch_type", 0x05, 2, 0x3c2, 4, 0x1e,
	  "! conditional call return indirect" },
	{ "retired_branch_type",	0x04, 2, 0x3c2,  4, 0x1e,
	  "! conditional call return indirect" },
	{ }
};

const struct hardware_event *hardware_event(const char *name)
{
	for (const struct hardware_event *event = hardware_events; event->name; event++)
		if (!strcmp(event->name, name))
			return event;
	errx(1, "there is no event %s", name);
}

const char *bit_name(const struct hardware_event *event, int bit)
{
	static char copy[256];
	char *rest = copy, *name;

	snprintf(copy, sizeof(copy), "%s", event->bits);
	do
		name = strsep(&rest, " ");
	while (bit--);
	return name ?: "-";
}

const struct name *all_names(void)
{
	static struct name names[128];
	struct name *next = names;

	for (const struct hardware_event *event = hardware_events; event->name; event++) {
		*next++ = (struct name) { event, strdup(event->name), event->default_mask };
		for (int bit = 0; bit < 16; bit++) {
			if (!isalnum(*bit_name(event, bit)))
				continue;
			*next = (struct name) { .event = event, .mask = 1 << bit };
			if (asprintf(&next->text, "%s.%s", event->name, bit_name(event, bit)) < 0)
				err(1, "asprintf");
			next++;
		}
	}
	return names;
}
