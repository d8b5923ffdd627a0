// SPDX-License-Identifier: GPL-2.0-or-later
/* The counting mechanism that every target shares. */

#include "qemu/osdep.h"
#include "exec/helper-head.h.inc"
#include "exec/tb-flush.h"
#include "system/cpu-timers.h"
#include "tcg/tcg-op-common.h"
#include "tally.h"
#include "tally-blocks.h"

/* Bounds both the cost of a limit that stays close and an alarm's delay. */
#define MIN_INSNS_BETWEEN_CHECKS 16

/* A CPU's env directly follows its CPUState. */
#define TALLY_OFFSET(field) ((int)offsetof(CPUState, tally.field) - (int)sizeof(CPUState))

/* Instructions of the block in translation for which no code has been generated to count them. */
static __thread unsigned int owed;

static void run_alarm(CPUState *cpu, run_on_cpu_data unused)
{
	cpu->tally.alarm(cpu->tally.model);
}

static void check_limits(void *env)
{
	CPUState *cpu = (CPUState *)env - 1;
	struct cpu_tally *tally = &cpu->tally;
	uint64_t nearest = INT64_MAX, next;

	/* Claims the request, so that one made meanwhile is kept below. */
	qatomic_xchg(&tally->check_at, UINT64_MAX);

	for (int kind = 0; kind < TALLY_KINDS; kind++) {
		uint64_t limit = qatomic_read(&tally->limit[kind]);

		if (tally->count[kind] >= limit) {
			/* Under -icount, interrupts cannot be raised inside a block. */
			async_run_on_cpu(cpu, run_alarm, RUN_ON_CPU_NULL);
			return;
		}
		nearest = MIN(nearest, limit - tally->count[kind]);
	}

	next = tally->count[TALLY_INSN] + MAX(nearest, MIN_INSNS_BETWEEN_CHECKS);
	qatomic_cmpxchg(&tally->check_at, UINT64_MAX, next);
}

void tally_set_limits(CPUState *cpu, const uint64_t limit[TALLY_KINDS])
{
	for (int kind = 0; kind < TALLY_KINDS; kind++)
		qatomic_set(&cpu->tally.limit[kind], limit[kind]);
	qatomic_set_mb(&cpu->tally.check_at, 0);
}

static void (*block_watcher)(CPUState *cpu);

void tally_watch_blocks(void (*watcher)(CPUState *cpu))
{
	qatomic_set(&block_watcher, watcher);
	tb_flush(first_cpu);
}

static void call_block_watcher(void *env)
{
	void (*watcher)(CPUState *cpu) = qatomic_read(&block_watcher);

	if (watcher)
		watcher((CPUState *)env - 1);
}

static void gen_block_watch(void)
{
	static TCGHelperInfo info = {
		.func = call_block_watcher,
		.name = "tally_call_block_watcher",
		.flags = TCG_CALL_NO_WG,
		.typemask = dh_typemask(void, 0) | dh_typemask(ptr, 1),
	};

	if (qatomic_read(&block_watcher))
		tcg_gen_call1(info.func, &info, NULL, tcgv_ptr_temp(tcg_env));
}

void tally_gen_block_start(void)
{
	static TCGHelperInfo info = {
		.func = check_limits,
		.name = "tally_check_limits",
		.flags = TCG_CALL_NO_RWG,
		.typemask = dh_typemask(void, 0) | dh_typemask(ptr, 1),
	};
	TCGv_i64 insns = tcg_temp_new_i64();
	TCGv_i64 check_at = tcg_temp_new_i64();
	TCGLabel *not_yet = gen_new_label();

	owed = 0;
	tcg_gen_ld_i64(insns, tcg_env, TALLY_OFFSET(count[TALLY_INSN]));
	tcg_gen_ld_i64(check_at, tcg_env, TALLY_OFFSET(check_at));
	tcg_gen_brcond_i64(TCG_COND_LTU, insns, check_at, not_yet);
	tcg_gen_call1(info.func, &info, NULL, tcgv_ptr_temp(tcg_env));
	gen_set_label(not_yet);
	gen_block_watch();
}

static void gen_add(enum tally_kind kind, unsigned int amount)
{
	int offset = TALLY_OFFSET(count) + kind * (int)sizeof(uint64_t);
	TCGv_i64 count = tcg_temp_new_i64();

	tcg_gen_ld_i64(count, tcg_env, offset);
	tcg_gen_addi_i64(count, count, amount);
	tcg_gen_st_i64(count, tcg_env, offset);
}

void tally_gen_count(unsigned int kinds)
{
	for (; kinds; kinds &= kinds - 1)
		gen_add(ctz32(kinds), 1);
}

bool tally_is_owed(void)
{
	return owed;
}

void tally_gen_settle(TCGv_i64 pc)
{
	tcg_gen_st_i64(pc, tcg_env, TALLY_OFFSET(pc));
	gen_add(TALLY_INSN, owed);
	owed = 0;
}

void tally_gen_retire(unsigned int kinds, TCGv_i64 pc)
{
	owed++;
	tally_gen_settle(pc);
	tally_gen_count(kinds);
}

bool tally_gen_retire_later(unsigned int kinds)
{
	if (!icount_enabled())
		return false;
	owed++;
	tally_gen_count(kinds);
	return true;
}
