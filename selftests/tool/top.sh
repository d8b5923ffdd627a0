#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The figures of extpmu top, in its plain reports. top_test.c has the terminal.

# shellcheck source=selftests/tool/top-common.sh
. "$(dirname "$0")/top-common.sh"

# The firmware runs for only part of the second, because it never sleeps.
tasks_appear_by_themselves_and_variables_on_request() {
	reset_board
	elf=$TESTS/tasks/freertos.elf
	board start "$elf"
	(sleep 0.2 && board 'do' halt) &
	extpmu top --elf "$elf" --watch 'motor.current[1]' --watch motor.state -F 10000 --once >report
	cat report
	has report '^Core 3: halted by a debugger$'
	within load "$(figure Load)" 60 4
	within control "$(share_of control)" 30 4
	within IDLE "$(share_of IDLE)" 40 4
	within copy "$(share_of copy)" 25 4
	has report ' -5 +10  motor.current\[1\]$'
	has report '^ +RUNNING .* motor.state$'
	within "samples, taken or lost" "$(($(figure Samples) + $(figure Lost)))" 10000 200
}

# Cycles that run on in WFI must not lower the IPC.
a_periodic_load_has_its_figures() {
	reset_board
	board set wfi-cycles-run
	board start "$TESTS/control.elf"
	extpmu top --elf "$TESTS/control.elf" --once -F 4000 >report
	board 'do' hold-reset
	cat report
	has report '^Core 3: running$'
	within load "$(figure Load)" 30 3
	within filter "$(share_of filter)" 20 3
	within interrupts "$(figure Interrupts)" 1000 5
	within IPC "$(figure IPC)" 1 0.1
	equal "lost samples" "$(figure Lost)" 0
	lacks report "Task|$(printf '\033')"
}

# next_report HEADING: reads from descriptor 3, up to the line after that one.
next_report() {
	while read -r line <&3 && echo "$line" && [ "$line" = "${line%"$1"*}" ]; do :; done >report
	read -r line <&3
	echo "$line" >>report
	cat report
}

it_follows_the_core_and_its_build() {
	reset_board
	elf=$TESTS/hangs/doze.elf
	mkfifo reports
	extpmu top --elf "$elf" -F 200 >reports &
	trap 'kill $!; wait $!' EXIT
	exec 3<reports
	next_report Samples
	has report '^Core 3: powered off$'

	board start "$TESTS/rates/50000-400-0.elf"
	next_report Function
	has report '^Core 3: running, restarted 0 s ago'
	has report 'No names: the core runs another build'
	has report '%  0x7000'

	board start "$elf"
	next_report Function
	has report '^100.0%  doze$'

	board 'do' hold-reset
	next_report Samples
	has report '^Core 3: held in reset$'
}

run_tests tasks_appear_by_themselves_and_variables_on_request a_periodic_load_has_its_figures \
	it_follows_the_core_and_its_build
