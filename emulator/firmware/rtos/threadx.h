/* SPDX-License-Identifier: GPL-2.0 */
/* Variables and types with ThreadX's names, but with a layout that no ThreadX has. */

#define TASK		struct TX_THREAD_STRUCT
#define IDLE_FUNCTION	_tx_thread_schedule
#define HOOK_FUNCTION	_tx_execution_thread_enter

TASK {
	__u32 tx_thread_id, filler[5];
	const char *tx_thread_name;
};

#if CPUS > 1
TASK *_tx_thread_current_ptr[CPUS];
__u32 _tx_thread_system_state[CPUS] = { [CPU] = 0xf0f0f0f0 };
#define CURRENT		_tx_thread_current_ptr[CPU]
#define NESTING		_tx_thread_system_state[CPU]
#else
TASK *_tx_thread_current_ptr;
__u32 _tx_thread_system_state = 0xf0f0f0f0;
#define CURRENT		_tx_thread_current_ptr
#define NESTING		_tx_thread_system_state
#endif

__u32 _tx_timer_system_clock;
#define TICK		_tx_timer_system_clock

#define set_name(task, text) store((task)->tx_thread_name, text)
