/* SPDX-License-Identifier: GPL-2.0 */
/* Variables and types with FreeRTOS's names, but with a layout that no FreeRTOS has. */

#define TASK		struct tskTaskControlBlock
#define IDLE_FUNCTION	prvIdleTask
#define HOOK_FUNCTION	vTaskSwitchContext
#define IDLE_NAME	"IDLE"
#define NAME_SIZE	16

TASK {
	long *pxTopOfStack;
	char filler[29];
	char pcTaskName[NAME_SIZE];
};

#if CPUS > 1
TASK *pxCurrentTCBs[CPUS], *xIdleTaskHandles[CPUS];
#define CURRENT		pxCurrentTCBs[CPU]
#define IDLE_HANDLE	xIdleTaskHandles[CPU]
#else
TASK *pxCurrentTCB;
#define CURRENT		pxCurrentTCB
#endif

#ifndef BARE
#if CPUS == 1
static TASK *xIdleTaskHandle;
#define IDLE_HANDLE	xIdleTaskHandle
#endif
static long xSchedulerRunning;
static __u64 xTickCount;
__u64 ullPortInterruptNesting;
#define STARTED		xSchedulerRunning
#define NESTING		ullPortInterruptNesting
#define TICK		xTickCount
#endif

#define set_name(task, text) copy_name((task)->pcTaskName, text, NAME_SIZE)
