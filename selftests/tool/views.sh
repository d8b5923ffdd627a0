#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Choosing the view of the firmware's memory that is current, and noticing that none is.

# shellcheck source=selftests/tool/tasks-common.sh
. "$(dirname "$0")/tasks-common.sh"

the_current_view_is_chosen() {
	for mapping in write-back uncached; do
		reset_board
		start freertos
		board set firmware-$mapping
		measure 0.2
		expect_figures control logger IDLE
	done
}

a_stale_view_gives_no_task_and_no_value() {
	reset_board
	start freertos 3
	board set firmware-secure
	exits_with 1 record 0.15 -F 10000 --tasks --watch motor.speed
	has messages 'is stale: '
	has messages 'map the firmware.s data Non-secure'
	has messages 'tasks=contextidr.*traceTASK_SWITCHED_IN'
	equal "the values" "$(cat values)" ''
	within "the samples with no task" "$(task_share freertos.elf)" 100 0
	within regulate "$(task_share freertos.elf regulate)" 20 6
}

contextidr_tells_tasks_apart_without_a_view() {
	reset_board
	start freertos-hook 3
	board set firmware-secure
	measure 0.2
	has messages 'tasks=contextidr'
	has messages 'is stale: '
	# The interrupts' time stays with the tasks.
	within load "$(field figures load)" 55.6 6
	within control "$(field figures task:control_block)" 33.3 6
	lacks figures 'task:(control|logger|IDLE)$'
}

# There is then no time for a trial. Tasks get the cached view, and variables get both.
firmware_that_starts_later_gets_no_wrong_task() {
	reset_board
	board set firmware-uncached
	elf=$TESTS/tasks/zephyr.elf
	exits_with 1 extpmu record --elf "$elf" -q --tasks --watch 'motor.current[1]' \
		-- sh -c "$RUN_FOR" "$elf" 0.05 >values 2>messages
	has messages 'start the firmware before extpmu'
	equal "the greatest current" "$(watched 'motor.current[1]' 3)" 10
	report
	within "the samples with no task" "$(task_share zephyr.elf)" 100 0
}

run_tests the_current_view_is_chosen a_stale_view_gives_no_task_and_no_value \
	contextidr_tells_tasks_apart_without_a_view firmware_that_starts_later_gets_no_wrong_task
