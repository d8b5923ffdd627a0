// SPDX-License-Identifier: GPL-2.0
/* ThreadX, for one core or SMP. It has no idle thread: its scheduler waits in a loop. */

#include "firmware/rtos/type.h"

const struct rtos_type threadx_type = {
	.name = "ThreadX",
	.variables = {
		[RTOS_CURRENT] = { "_tx_thread_current_ptr[*]" },
		[RTOS_STARTED] = { "_tx_thread_system_state[*]" },
		[RTOS_NESTING] = { "_tx_thread_system_state[*]" },
		[RTOS_TICK] = { "_tx_timer_system_clock" },
	},
	/* TX_INITIALIZE_IN_PROGRESS and TX_INITIALIZE_ALMOST_DONE */
	.least_at_start = 0xf0f0f0f0,
	.most_at_start = 0xf0f0f0f1,
	.block_types = { "TX_THREAD_STRUCT", "TX_THREAD" },
	.name_member = "tx_thread_name",

	.idle_code = { "_tx_thread_schedule", "__tx_thread_schedule_loop" },
	.interrupt_code = { "_tx_thread_context_save", "_tx_thread_context_restore",
			    "_tx_timer_interrupt" },
	.tickless_code = "tx_low_power_enter",

	.hook_code = { "_tx_execution_thread_enter" },
	.hook_advice = "have _tx_execution_thread_enter() write _tx_thread_current_ptr there",
};
