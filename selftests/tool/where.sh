#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu where: each state of a core, and each way of being stuck.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

# start ELF [EL]: sets $elf.
start() {
	reset_board
	elf=$TESTS/$1.elf
	board start "$elf" "${2:-1}"
}

# where OPTION...: writes answer, which must come within a second. Then stops the firmware.
where() {
	command time -f %e -o seconds extpmu where "$@" >answer
	board 'do' hold-reset
	cat answer
	within seconds "$(cat seconds)" 0.5 0.5
}

# line TEXT: where hangs.c has it.
line() {
	echo "hangs.c:$(grep -nF -m1 "$1" "$TESTS/hangs/hangs.c" | cut -d: -f1)"
}

a_busy_wait_gives_its_line_and_its_inlined_caller() {
	start hangs/wait_for_flag 2
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, running at Non-secure EL2$'
	has answer '100.0%  0x7000[0-9a-f]{4}  poll_flag at .*hangs.c:[0-9]+$'
	has answer "inlined in wait_for_flag at .*$(line 'poll_flag();')$"
	has answer "^    .*$(line __atomic_load_n) in poll_flag$"
	equal "the loop's lines" "$(grep -c '^    .*hangs.c:[0-9]* in ' answer)" 3
	lacks answer 'vector|WFI'
}

# With no ELF, only the code in memory shows that this is a vector.
a_fault_that_loops_in_its_vector_gives_its_kind() {
	start hangs/fault
	where --core 3
	has answer '^Core 3: stuck, running at Non-secure EL0/EL1$'
	has answer 'one loop, at 0x7000[0-9a-f][2a]00-'
	has answer 'spins in the exception vector at offset 0x200'
	has answer 'a synchronous exception'
	has answer 'from the same level\.'
	lacks answer 'traps|Core [012]'
}

wfi_with_interrupts_masked_is_stuck() {
	start hangs/sleep_masked 3
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, asleep at Secure EL3$'
	has answer "sleep_masked at .*$(line 'asm volatile("wfi")')$"
	has answer 'interrupts are masked, or none came'

	start hangs/sleep_masked
	board set wfi-hides-pc
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, asleep$'
	has answer 'giving no address'

	start hangs/sleep_pending
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, running'
	has answer 'masked interrupt is pending'
}

an_idle_loop_is_called_idle() {
	start hangs/doze
	where --core 3 --elf "$elf"
	has answer '^Core 3: idle, asleep'
	start hangs/doze
	where --core 3
	has answer '^Core 3: idle, asleep'
	start hangs/sleep_masked
	where --core 3 --elf "$elf" --idle sleep_masked
	has answer '^Core 3: idle, asleep'
}

a_control_loop_is_neither_stuck_nor_idle() {
	start rates/1000-50-0
	where --core 3 --elf "$elf"
	has answer '^Core 3: running at Non-secure EL0/EL1, and asleep for 9[2-8]% of the time$'
	start rates/1000-50-0
	board set wfi-hides-pc
	where --core 3 --elf "$elf"
	has answer '^Core 3: running'
	start hangs/work_and_doze
	where --core 3 --elf "$elf"
	has answer '^Core 3: running'
}

a_task_is_stuck_although_the_tick_goes_on() {
	start tasks/freertos-wait
	sleep 0.02
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, running'
	has answer '^  Task: control$'
	has answer 'Every sample outside interrupts falls in one loop'
}

bare_metal_is_stuck_although_the_tick_goes_on() {
	start hangs/wait_with_tick
	sleep 0.02
	where --core 3 --elf "$elf"
	has answer '^Core 3: stuck, running'
	has answer '%  0x[0-9a-f]+ .*debounce|inlined in debounce'
	has answer 'Every sample outside interrupts falls in one loop'
	has answer "^    .*$(line 'poll_flag();') in wait_for_flag$"

	start hangs/leave_all_to_tick
	where --core 3 --elf "$elf"
	has answer '^Core 3: running'
}

each_state_is_told_and_one_core_out_of_reach_leaves_the_others() {
	start hangs/doze
	board 'do' halt
	where --core 3
	has answer '^Core 3: halted by a debugger$'
	where --core 3
	has answer '^Core 3: held in reset$'
	reset_board
	where --core 3
	has answer '^Core 3: powered off$'

	start hangs/doze
	board debug none
	exits_with 1 extpmu where --core 3 >answer
	where
	has answer '^Core 3: out of reach: .*debug is disabled'
	has answer '^  Enable debug \(DBGEN'
	equal "the other cores" "$(grep -c '^Core [012]: .*EL1' answer)" 3
}

another_builds_elf_gives_only_addresses() {
	start rates/1000-50-0
	where --core 3 --elf "$TESTS/hangs/doze.elf"
	has answer 'No names: the core runs another build'
	lacks answer '%  0x[0-9a-f]* '
	start hangs/doze
	where --core 3 --elf "$TESTS/rates/1000-50-0.elf"
	has answer 'No --elf has a function there'
}

# CPU 1 is also the reader of core 0, and where must not wait for it.
a_linux_core_that_spins_with_interrupts_off_is_stuck() {
	reset_board
	[ -d /sys/module/irqs_off ] || insmod "$TESTS/../irqs_off.ko"
	read -r self _ </proc/self/stat
	taskset -p 1 "$self" >/dev/null
	mkfifo end
	taskset 2 sh -c 'echo 490000 >/sys/module/irqs_off/parameters/stall; : <end' &
	sleep 0.01
	where
	: >end
	has answer '^Core 0: out of reach: CPU 1, which reads it, does not answer$'
	has answer '^Core 1: stuck, running at Non-secure EL1$'
	has answer '^  Task: sh \([0-9]+\)$'
	has answer '%  0xffff[0-9a-f]+  stall\+0x[0-9a-f]+ in \[irqs_off\]$'
	has answer '^Core 2: idle'
}

# The guest's modules are stripped. unit/kernel_file_test.c has the lines.
a_modules_file_is_known_by_its_build_id() {
	reset_board
	module=$TESTS/../irqs_off.ko
	[ ! -d /sys/module/irqs_off ] || rmmod irqs_off
	where --core 3 --elf "$module" 2>messages
	has messages 'irqs_off.ko is not the build of any loaded module'
	has answer '^Core 3: powered off$'
	insmod "$module"
	where --core 3 --elf "$module" 2>messages
	has messages 'irqs_off.ko has no lines'
}

run_tests a_busy_wait_gives_its_line_and_its_inlined_caller \
	a_fault_that_loops_in_its_vector_gives_its_kind wfi_with_interrupts_masked_is_stuck \
	an_idle_loop_is_called_idle a_control_loop_is_neither_stuck_nor_idle \
	a_task_is_stuck_although_the_tick_goes_on bare_metal_is_stuck_although_the_tick_goes_on \
	each_state_is_told_and_one_core_out_of_reach_leaves_the_others \
	a_modules_file_is_known_by_its_build_id \
	another_builds_elf_gives_only_addresses a_linux_core_that_spins_with_interrupts_off_is_stuck
