// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The debug frame's way into a halted core, after chapter H4 of the Arm ARM: EDITR takes
 * instructions, and the communications channel (DCC) carries data.
 */

#include "qemu/osdep.h"
#include "a53.h"

#define EDSCR_NON_DEBUG		0x02
#define EDSCR_HALTED_BY_REQUEST	0x13
#define EDSCR_EL_SHIFT		8
#define EDSCR_RW_SHIFT		10
#define EDSCR_SDD		BIT(16)
#define EDSCR_NS		BIT(18)
#define EDSCR_MA		BIT(20)
#define EDSCR_ITE		BIT(24)
#define EDSCR_TXU		BIT(26)
#define EDSCR_RXO		BIT(27)
#define EDSCR_ITO		BIT(28)
#define EDSCR_TXFULL		BIT(29)
#define EDSCR_RXFULL		BIT(30)

/* What memory access mode runs for each word. */
#define LDR_W1_NEXT		0xb8404401
#define STR_W1_NEXT		0xb8004401

static bool in_memory_mode(struct a53_core *core)
{
	return core->halted && core->debug.edscr & EDSCR_MA;
}

static bool is_busy(struct a53_core *core)
{
	return core->halt.next_step;
}

/* Return: those bits of EDSCR that tell of Debug state and the channel. */
uint32_t a53_dcc_status(struct a53_core *core)
{
	CPUARMState *env = &core->cpu->env;
	struct a53_dcc *dcc = &core->dcc;
	uint32_t status = dcc->errors, widths = 0xf;

	status |= dcc->tx_full ? EDSCR_TXFULL : 0;
	status |= dcc->rx_full ? EDSCR_RXFULL : 0;
	status |= core->auth & A53_AUTH_DBGEN && core->auth & A53_AUTH_SPIDEN ? 0 : EDSCR_SDD;
	if (!core->halted)
		return status | EDSCR_NON_DEBUG | widths << EDSCR_RW_SHIFT;

	if (!is_a64(env))
		widths &= ~0u << (arm_current_el(env) + 1);
	return status | EDSCR_HALTED_BY_REQUEST | arm_current_el(env) << EDSCR_EL_SHIFT |
	       widths << EDSCR_RW_SHIFT | (arm_is_secure(env) ? 0 : EDSCR_NS) |
	       (is_busy(core) ? 0 : EDSCR_ITE);
}

/* The core's own side: DBGDTRTX_EL0 and DBGDTRRX_EL0, or with @is_wide DBGDTR_EL0. */
void a53_dcc_send(struct a53_core *core, uint64_t value, bool is_wide)
{
	struct a53_dcc *dcc = &core->dcc;

	if (dcc->tx_full)
		value = A53_JUNK_64;
	dcc->tx = value;
	if (is_wide)
		dcc->rx = value >> 32;
	dcc->tx_full = true;
}

uint64_t a53_dcc_receive(struct a53_core *core, bool is_wide)
{
	struct a53_dcc *dcc = &core->dcc;
	uint64_t value = dcc->rx_full ? (uint64_t)dcc->tx << 32 | dcc->rx : A53_JUNK_64;

	dcc->rx_full = false;
	return is_wide ? value : (uint32_t)value;
}

static void run_instruction(struct a53_core *core)
{
	if (core->halted)
		a53_execute(core, core->dcc.instruction);
}

static void load_next_word(struct a53_core *core)
{
	uint64_t *x = core->cpu->env.xregs;

	if (!core->halted)
		return;
	if (a53_execute(core, LDR_W1_NEXT))
		a53_dcc_send(core, x[1], false);
	x[1] = A53_JUNK_64;
}

static void store_next_word(struct a53_core *core)
{
	uint64_t *x = core->cpu->env.xregs;

	if (!core->halted)
		return;
	x[1] = a53_dcc_receive(core, false);
	a53_execute(core, STR_W1_NEXT);
	x[1] = A53_JUNK_64;
}

uint32_t a53_dcc_read(struct a53_core *core, hwaddr offset)
{
	struct a53_dcc *dcc = &core->dcc;
	uint32_t value = dcc->tx;

	if (offset == DBGDTRRX)
		return dcc->rx;
	if (dcc->errors || core->debug_locked)
		return value;
	if (!dcc->tx_full || (in_memory_mode(core) && is_busy(core))) {
		dcc->errors = EDSCR_ERR | EDSCR_TXU;
		return A53_JUNK;
	}
	dcc->tx_full = false;
	if (in_memory_mode(core))
		a53_take_step(core, load_next_word);
	return value;
}

static void write_rx(struct a53_core *core, uint32_t value)
{
	struct a53_dcc *dcc = &core->dcc;

	if (dcc->rx_full || (in_memory_mode(core) && is_busy(core))) {
		dcc->errors = EDSCR_ERR | EDSCR_RXO;
		return;
	}
	dcc->rx = value;
	dcc->rx_full = true;
	if (in_memory_mode(core))
		a53_take_step(core, store_next_word);
}

static void write_instruction(struct a53_core *core, uint32_t instruction)
{
	if (is_busy(core) || in_memory_mode(core)) {
		core->dcc.errors = EDSCR_ERR | EDSCR_ITO;
		return;
	}
	core->dcc.instruction = instruction;
	a53_take_step(core, run_instruction);
}

/* After an error, everything is ignored until EDRCR clears it. */
void a53_dcc_write(struct a53_core *core, hwaddr offset, uint32_t value)
{
	if (core->dcc.errors)
		return;
	if (offset == DBGDTRRX)
		write_rx(core, value);
	else if (offset == DBGDTRTX)
		core->dcc.tx = value;
	else if (core->halted)
		write_instruction(core, value);
}
