/* SPDX-License-Identifier: GPL-2.0 */
/* Variables and types with Zephyr's names, but with a layout that no Zephyr has. */

#define TASK		struct k_thread
#define IDLE_FUNCTION	idle
#define HOOK_FUNCTION	sys_trace_thread_switched_in_user
#define IDLE_NAME	"idle 00"
#define NAME_SIZE	32

TASK {
	long filler[11];
#ifndef BARE
	char name[NAME_SIZE];
#endif
};

struct z_kernel {
	long filler;
	struct _cpu {
		TASK *idle_thread, *current;
		__u32 nested;
	} cpus[CPUS];
} _kernel;

_Bool z_sys_post_kernel;
static __u64 curr_tick;

#define CURRENT		_kernel.cpus[CPU].current
#define IDLE_HANDLE	_kernel.cpus[CPU].idle_thread
#define NESTING		_kernel.cpus[CPU].nested
#define STARTED		z_sys_post_kernel
#define TICK		curr_tick

#ifdef BARE
#define set_name(task, text) ((void)(task), (void)(text))
#else
#define set_name(task, text) copy_name((task)->name, text, NAME_SIZE)
#endif
