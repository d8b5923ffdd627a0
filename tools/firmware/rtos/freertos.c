// SPDX-License-Identifier: GPL-2.0
/* FreeRTOS 10 and 11, for one core or SMP. */

#include "firmware/rtos/type.h"

const struct rtos_type freertos_type = {
	.name = "FreeRTOS",
	.variables = {
		[RTOS_CURRENT] = { "pxCurrentTCBs[*]", "pxCurrentTCB[*]" },
		/* pxCurrentTCB is set earlier, when the first task is created. */
		[RTOS_STARTED] = { "xSchedulerRunning" },
		[RTOS_NESTING] = { "ullPortInterruptNestings[*]", "ullPortInterruptNesting[*]",
				   "ulPortInterruptNesting[*]" },
		[RTOS_IDLE] = { "xIdleTaskHandles[*]", "xIdleTaskHandle[*]" },
		[RTOS_TICK] = { "xTickCount" },
	},
	.block_types = { "tskTaskControlBlock", "TCB_t", "tskTCB" },
	.name_member = "pcTaskName",

	/* SMP adds the number of a core. */
	.idle_name = "IDLE*([0-9])",
	.idle_code = { "prvIdleTask", "prvPassiveIdleTask", "prvCheckTasksWaitingTermination",
		       "vApplicationIdleHook", "vApplicationPassiveIdleHook",
		       "vPortSuppressTicksAndSleep" },
	.interrupt_code = { "FreeRTOS_IRQ_Handler", "vApplicationIRQHandler",
			    "FreeRTOS_Tick_Handler", "vApplicationTickHook" },
	.tickless_code = "vTaskStepTick",

	.hook_code = { "vTaskSwitchContext" },
	.hook_advice = "define traceTASK_SWITCHED_IN() to write pxCurrentTCB there",
};
