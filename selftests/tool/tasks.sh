#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The tasks of an RTOS, and watched variables, in extpmu record, symbolize and stat.

# shellcheck source=selftests/tool/tasks-common.sh
. "$(dirname "$0")/tasks-common.sh"

# expect_shares IDLE
expect_shares() {
	samples=$(awk '{ sum += $1 } END { print sum }' profile)
	within samples "$samples" 10750 1250
	within control "$(task_share control)" 30 1.5
	within logger "$(task_share logger)" 20 1.5
	within "$1" "$(task_share "$1")" 40 1.5
	within interrupts "$(task_share '[interrupts]')" 10 1.5
	within "control in copy" "$(task_share control copy)" 10 1.5
	within "logger in copy" "$(task_share logger copy)" 15 1.5
	lacks profile '\|(logger|IDLE|\[idle\])\|regulate|\|(control|IDLE|\[idle\])\|format|unknown'
	lacks messages 'stale|cannot tell'
}

freertos_tasks_and_variables_come_from_memory() {
	reset_board
	start freertos
	record 0.185 --tasks -F 50000 --watch 'motor.current[1]' --watch motor.state \
		--watch motor.speed --watch xTickCount
	has messages 'FreeRTOS.*pxCurrentTCB \(--tasks=memory\)'
	expect_shares IDLE
	equal "the least current" "$(watched 'motor.current[1]' 1)" -5
	equal "the greatest current" "$(watched 'motor.current[1]' 3)" 10
	within "the mean current" "$(watched 'motor.current[1]' 2)" 0.556 0.2
	equal "the state" "$(watched motor.state 4)" RUNNING
	equal "the speed" "$(watched motor.speed 2)" 2.5
	equal "the last tick" "$(watched xTickCount 4)" "$(watched xTickCount 3)"
	within ticks "$(($(watched xTickCount 3) - $(watched xTickCount 1)))" $((samples / 50)) 8

	mv profile first-profile
	extpmu symbolize --elf "$elf" >second-values
	report
	cmp profile first-profile
	cmp values second-values
	fails_with 'variables elsewhere' extpmu symbolize --elf "$TESTS/tasks/freertos-smp.elf"
	report
	lacks profile '^[0-9]+\|(control|logger)\||\|:'
}

threadx_tasks_come_from_contextidr_at_el3() {
	reset_board
	start threadx-hook 3
	record 0.185 --tasks -F 50000 -g -z
	has messages 'ThreadX.*\(--tasks=contextidr\)'
	expect_shares '[idle]'
}

# The firmware starts during the recording, and the counter event gives samples too.
start_up_and_reused_blocks_get_their_own_names() {
	reset_board
	elf=$TESTS/tasks/freertos-churn.elf
	extpmu record --elf "$elf" --tasks memory -q -e 'a53_inst_retired/period=50021/' \
		-- sh -c "$RUN_FOR" "$elf" 0.1
	report
	within start-up "$(task_share '[startup]')" 8.5 2
	within even "$(task_share even)" 9 2
	within odd "$(task_share odd)" 9 2
	lacks profile 'logger\|(format|copy)$|\[startup\]\|(regulate|copy)$'
}

each_rtos_gives_its_load() {
	reset_board
	for case in 'zephyr:idle 00' 'zephyr-hook:idle 00' 'threadx:[idle]' 'threadx-smp:[idle]' \
		freertos-smp:IDLE at-zero/freertos:IDLE; do
		start "${case%:*}"
		measure 0.2
		expect_figures control logger "${case#*:}"
		within interrupts "$(field figures 'task:[interrupts]')" 10 4
	done
}

an_smp_cpu_is_found_whatever_its_number() {
	reset_board
	start freertos-second
	measure 0.2
	has messages 'pxCurrentTCBs\[1\]'
	expect_figures control logger IDLE
}

the_pointer_and_the_type_are_enough() {
	reset_board
	start freertos-bare
	measure 0.2
	within load "$(field figures load)" 55.6 6
	within control "$(field figures task:control)" 33.3 6
	start zephyr-bare
	measure 0.2
	expect_figures control_block 'other_blocks[0]' 'other_blocks[1]'
}

bad_names_and_pointers_stay_harmless() {
	reset_board
	for case in 'freertos:a name that goes' 'threadx:a name that goes on for longer than any block ha'; do
		start "${case%:*}-hostile"
		measure 0.2
		within "the endless name" "$(field figures "task:${case#*:}")" 5 3
		within "wild pointers" "$(field figures 'task:[unknown]')" 10 4
		grep -qF 'task:\x1b[2J\x22a\x2cb\x0a\x9b' figures
		lacks figures '[^ -~]'
		equal load "$(field figures load)" ''
	done
}

intervals_have_their_own_shares() {
	reset_board
	start freertos
	# The core stops at about the end of the first interval.
	extpmu stat --elf "$elf" -x, -I 200 -- sh -c 'sleep 0.19; board do hold-reset; sleep 0.4' >figures
	awk -F, '$4 == "load" { print $2 }' figures >loads
	within "the first load" "$(sed -n 1p loads)" 60 6
	equal "the third load" "$(sed -n 3p loads)" ''
}

# It shows only afterwards, because the firmware starts late.
another_builds_elf_gives_no_task_and_no_value() {
	reset_board
	elf=$TESTS/tasks/freertos.elf
	exits_with 1 extpmu stat --elf "$elf" -x, -- sh -c "$RUN_FOR" "$TESTS/tasks/freertos-churn.elf" \
		0.04 >figures 2>messages
	has messages 'wrong ELF'
	has figures '^,%,load'
	lacks figures task:
	exits_with 1 extpmu record --elf "$elf" -q --tasks --watch motor.speed \
		-- sh -c "$RUN_FOR" "$TESTS/tasks/freertos-churn.elf" 0.02 >values 2>messages
	has messages 'no task or variable is given'
	equal "the values" "$(cat values)" ''
	report
	within "the samples with no task" "$(task_share freertos.elf)" 100 0
}

what_cannot_work_is_refused_before_recording() {
	reset_board
	start freertos
	fails_with 'does not put its task in CONTEXTIDR; define traceTASK_SWITCHED_IN' \
		extpmu record --elf "$elf" --tasks=contextidr true
	reset_board
	fails_with 'no known RTOS .FreeRTOS, ' extpmu record --elf "$TESTS/shares.elf" --tasks true
	fails_with 'no known RTOS .FreeRTOS, ' extpmu stat --elf "$TESTS/shares.elf" true
	fails_with 'nearest names are: motor' extpmu record --elf "$elf" --watch moter true
	fails_with 'outside the firmware.s memory' extpmu record --elf "$elf@+0x8000000" --tasks true
	fails_with 'auto, memory or contextidr' extpmu record --elf "$elf" --tasks=both true
	fails_with 'needs the firmware.s ELF' extpmu record --core 3 --tasks true
	# shellcheck disable=SC2046 # each is a word
	fails_with 'at most 8' extpmu record --elf "$elf" $(seq 9 | sed s/^/--watch=v/) true
	[ ! -e perf.data ]
}

run_tests freertos_tasks_and_variables_come_from_memory threadx_tasks_come_from_contextidr_at_el3 \
	start_up_and_reused_blocks_get_their_own_names each_rtos_gives_its_load \
	an_smp_cpu_is_found_whatever_its_number the_pointer_and_the_type_are_enough \
	bad_names_and_pointers_stay_harmless intervals_have_their_own_shares \
	another_builds_elf_gives_no_task_and_no_value what_cannot_work_is_refused_before_recording
