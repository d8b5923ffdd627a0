// SPDX-License-Identifier: GPL-2.0
/* Which events each kind of core has, after its Technical Reference Manual. */

#include "events-cortex.h"

/* Arm gives these no mnemonics, so the names are perf's. */
static const struct extpmu_event_name a35_a53_names[] = {
	{ "ext_mem_req", 0xc0 },
	{ "ext_mem_req_nc", 0xc1 },
	{ "prefetch_linefill", 0xc2 },
	{ "prefetch_linefill_drop", 0xc3 },
	{ "read_alloc_enter", 0xc4 },
	{ "read_alloc", 0xc5 },
	{ "pre_decode_err", 0xc6 },
	{ "stall_sb_full", 0xc7 },
	{ "ext_snoop", 0xc8 },
	{ "br_cond", 0xc9 },
	{ "br_indirect_mispred", 0xca },
	{ "br_indirect_mispred_addr", 0xcb },
	{ "br_cond_mispred", 0xcc },
	{ "l1i_cache_err", 0xd0 },
	{ "l1d_cache_err", 0xd1 },
	{ "tlb_err", 0xd2 },
	{ "other_iq_dep_stall", 0xe0 },
	{ "ic_dep_stall", 0xe1 },
	{ "iutlb_dep_stall", 0xe2 },
	{ "decode_dep_stall", 0xe3 },
	{ "other_interlock_stall", 0xe4 },
	{ "agu_dep_stall", 0xe5 },
	{ "simd_dep_stall", 0xe6 },
	{ "ld_dep_stall", 0xe7 },
	{ "st_dep_stall", 0xe8 },
	{}
};

static const struct extpmu_event_name a55_names[] = {
	{ "l3d_cache_refill_prefetch", 0xc0 },
	{ "l2d_cache_refill_prefetch", 0xc1 },
	{ "l1d_cache_refill_prefetch", 0xc2 },
	{ "l2d_ws_mode", 0xc3 },
	{ "l1d_ws_mode_entry", 0xc4 },
	{ "l1d_ws_mode", 0xc5 },
	{ "predecode_error", 0xc6 },
	{ "l3d_ws_mode", 0xc7 },
	{ "br_cond_pred", 0xc9 },
	{ "br_indirect_mis_pred", 0xca },
	{ "br_indirect_addr_mis_pred", 0xcb },
	{ "br_cond_mis_pred", 0xcc },
	{ "br_indirect_addr_pred", 0xcd },
	{ "br_return_addr_pred", 0xce },
	{ "br_return_addr_mis_pred", 0xcf },
	{ "l2d_llwalk_tlb", 0xd0 },
	{ "l2d_llwalk_tlb_refill", 0xd1 },
	{ "l2d_l2walk_tlb", 0xd2 },
	{ "l2d_l2walk_tlb_refill", 0xd3 },
	{ "l2d_s2_tlb", 0xd4 },
	{ "l2d_s2_tlb_refill", 0xd5 },
	{ "l2d_cache_stash_dropped", 0xd6 },
	{ "stall_frontend_cache", 0xe1 },
	{ "stall_frontend_tlb", 0xe2 },
	{ "stall_frontend_pderr", 0xe3 },
	{ "stall_backend_ilock", 0xe4 },
	{ "stall_backend_ilock_agu", 0xe5 },
	{ "stall_backend_ilock_fpu", 0xe6 },
	{ "stall_backend_ld", 0xe7 },
	{ "stall_backend_st", 0xe8 },
	{ "stall_backend_ld_cache", 0xe9 },
	{ "stall_backend_ld_tlb", 0xea },
	{ "stall_backend_st_stb", 0xeb },
	{ "stall_backend_st_tlb", 0xec },
	{}
};

const struct a53_event_table a35_events = {
	.ranges = (const struct a53_event_range[]) {
		{ 0x00, 0x1b }, { 0x1d, 0x1e }, { 0x60, 0x61 }, { 0x73, 0x75 }, { 0x77, 0x77 },
		{ 0x7a, 0x7a }, { 0x86, 0x87 }, { 0xc0, 0xc2 }, { 0xc4, 0xcc }, { 0xd0, 0xd2 },
		{ 0xe0, 0xe8 }, {}
	},
	.own_names = a35_a53_names,
};

const struct a53_event_table a53_events = {
	.ranges = (const struct a53_event_range[]) {
		{ 0x00, 0x1a }, { 0x1d, 0x1e }, { 0x20, 0x20 }, { 0x60, 0x61 }, { 0x7a, 0x7a },
		{ 0x86, 0x87 }, { 0xc0, 0xcc }, { 0xd0, 0xd2 }, { 0xe0, 0xe8 }, {}
	},
	.own_names = a35_a53_names,
};

const struct a53_event_table a55_events = {
	.ranges = (const struct a53_event_range[]) {
		{ 0x00, 0x1e }, { 0x20, 0x26 }, { 0x29, 0x2b }, { 0x2d, 0x2d }, { 0x2f, 0x2f },
		{ 0x34, 0x38 }, { 0x40, 0x45 }, { 0x50, 0x53 }, { 0x60, 0x61 }, { 0x66, 0x67 },
		{ 0x70, 0x7a }, { 0x86, 0x87 }, { 0xa0, 0xa0 }, { 0xa2, 0xa2 }, { 0xc0, 0xc7 },
		{ 0xc9, 0xd6 }, { 0xe1, 0xec }, {}
	},
	.own_names = a55_names,
};

const struct a53_event_table a57_a72_events = {
	.ranges = (const struct a53_event_range[]) {
		{ 0x00, 0x05 }, { 0x08, 0x0b }, { 0x10, 0x1e }, { 0x40, 0x43 }, { 0x46, 0x48 },
		{ 0x4c, 0x4d }, { 0x50, 0x53 }, { 0x56, 0x58 }, { 0x60, 0x6a }, { 0x6c, 0x6e },
		{ 0x70, 0x7a }, { 0x7c, 0x7e }, { 0x81, 0x84 }, { 0x86, 0x88 }, { 0x8a, 0x91 },
		{}
	},
};

const struct a53_event_table a76_events = {
	.ranges = (const struct a53_event_range[]) {
		{ 0x00, 0x05 }, { 0x08, 0x0b }, { 0x10, 0x1e }, { 0x20, 0x26 }, { 0x29, 0x2b },
		{ 0x2d, 0x2d }, { 0x2f, 0x2f }, { 0x31, 0x31 }, { 0x34, 0x37 }, { 0x40, 0x48 },
		{ 0x4c, 0x53 }, { 0x56, 0x58 }, { 0x5c, 0x61 }, { 0x66, 0x6a }, { 0x6c, 0x7a },
		{ 0x7c, 0x7e }, { 0x81, 0x84 }, { 0x86, 0x88 }, { 0x8a, 0x91 }, { 0xa0, 0xa0 },
		{}
	},
};

/* Those that a core announces by itself, in its PMCEID registers. */
const struct a53_event_table a53_architected_events = {
	.ranges = (const struct a53_event_range[]) { { 0x00, 0x3f }, {} },
};
