// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Books the counts of each MVP program to the function that started it, and to the current
 * layer. Add this file to firmware that uses the MVP driver of the Simplicity SDK, and link
 * without LTO and with -Wl,@extpmu-mvp.flags, which puts these functions in front of the driver's.
 */

#include "extpmu-mvp.h"

/* How many places may start programs, and how many layers there may be. Each takes 12 bytes. */
#ifndef EXTPMU_MVP_CALLERS
#define EXTPMU_MVP_CALLERS 48
#endif
#ifndef EXTPMU_MVP_LAYERS
#define EXTPMU_MVP_LAYERS 64
#endif

#define RETURN_ADDRESS ((uint32_t)(uintptr_t)__builtin_return_address(0))

/* The probe reads memory as the core left it, so only the compiler could reorder stores. */
#define keep_order() __atomic_signal_fence(__ATOMIC_SEQ_CST)

struct extpmu_mvp_state extpmu_mvp_state;
struct extpmu_mvp_row extpmu_mvp_callers[1 + EXTPMU_MVP_CALLERS];
struct extpmu_mvp_row extpmu_mvp_layers[1 + EXTPMU_MVP_LAYERS];

static uint32_t caller, layer = EXTPMU_MVP_NO_LAYER;

void extpmu_mvp_set_layer(uint32_t number)
{
	layer = number;
}

/* Books the @growth to the current row, and makes the row of @key current. */
static void book(unsigned int table, struct extpmu_mvp_row *rows, uint32_t room, uint32_t key,
		 const uint32_t growth[2])
{
	uint32_t last_used = extpmu_mvp_state.tables[table].last_used;
	uint32_t row = extpmu_mvp_state.tables[table].current;

	rows[row].counts[0] += growth[0];
	rows[row].counts[1] += growth[1];
	if (row && rows[row].key == key)
		return;

	for (row = last_used; row && rows[row].key != key; row--)
		;
	if (!row && last_used < room) {
		row = last_used + 1;
		rows[row].key = key;
		keep_order();
		extpmu_mvp_state.tables[table].last_used = row;
	}
	extpmu_mvp_state.tables[table].current = row;
}

/* The driver calls this when one program has ended and the next has not begun. */
void __wrap_sli_mvp_hal_cmd_enable(void)
{
	struct extpmu_mvp_state *state = &extpmu_mvp_state;
	uint32_t growth[2];

	state->sequence++;
	keep_order();
	for (unsigned int i = 0; i < 2; i++) {
		uint32_t total = sli_mvp_perfcnt_get(i);

		growth[i] = total - state->booked[i];
		state->booked[i] = total;
		if (growth[i] > INT32_MAX) {
			growth[i] = 0;
			state->falls++;
		}
	}
	book(EXTPMU_MVP_BY_CALLER, extpmu_mvp_callers, EXTPMU_MVP_CALLERS, caller, growth);
	book(EXTPMU_MVP_BY_LAYER, extpmu_mvp_layers, EXTPMU_MVP_LAYERS, layer, growth);
	keep_order();
	state->sequence++;
	__real_sli_mvp_hal_cmd_enable();
}

/* Some linkers also wrap the call that the next function's original makes to this one. */
uint32_t __wrap_sli_mvp_prog_execute(void *program, bool wait)
{
	uint32_t status;

	if (!caller)
		caller = RETURN_ADDRESS;
	status = __real_sli_mvp_prog_execute(program, wait);
	caller = 0;
	return status;
}

uint32_t __wrap_sli_mvp_pb_execute_program(void *context)
{
	uint32_t status;

	caller = RETURN_ADDRESS;
	status = __real_sli_mvp_pb_execute_program(context);
	caller = 0;
	return status;
}

void __wrap_sli_mvp_cmd_enable(void)
{
	caller = RETURN_ADDRESS;
	__real_sli_mvp_cmd_enable();
	caller = 0;
}
