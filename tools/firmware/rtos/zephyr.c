// SPDX-License-Identifier: GPL-2.0
/* Zephyr, for one core or SMP. */

#include "firmware/rtos/type.h"

const struct rtos_type zephyr_type = {
	.name = "Zephyr",
	.variables = {
		[RTOS_CURRENT] = { "_kernel.cpus[*].current" },
		/* Until then, the current thread is a dummy whose name is not initialised. */
		[RTOS_STARTED] = { "z_sys_post_kernel" },
		[RTOS_NESTING] = { "_kernel.cpus[*].nested" },
		[RTOS_IDLE] = { "_kernel.cpus[*].idle_thread" },
		[RTOS_TICK] = { "curr_tick" },
	},
	.block_types = { "k_thread" },
	/* It exists only with CONFIG_THREAD_NAME. */
	.name_member = "name",
	.block_prefix = "_k_thread_obj_",

	.idle_name = "idle?( +([0-9]))",
	.idle_code = { "idle", "arch_cpu_idle" },
	.interrupt_code = { "_isr_wrapper", "arm_arch_timer_compare_isr", "sys_clock_announce" },
	.is_tickless = true,

	.renumbers_cpus = true,
	.hook_code = { "sys_trace_thread_switched_in_user" },
	.hook_advice = "have sys_trace_thread_switched_in_user() write the current thread there",
};
