#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu top beside other events, and with a stalled reader.

# shellcheck source=selftests/tool/top-common.sh
. "$(dirname "$0")/top-common.sh"

counters_that_others_need_are_left_to_them() {
	reset_board
	elf=$TESTS/rates/1000-50-0.elf
	board start "$elf"
	extpmu stat -- extpmu top --elf "$elf" --once >report
	has report '2[3-7][.][0-9] %   L1 data cache miss rate'
	has report 'IPC n/a   Interrupts n/a'
	within load "$(figure Load)" 5 2
}

a_stalled_reader_shows_as_lost_samples() {
	reset_board
	board start "$TESTS/hangs/doze.elf"
	stall=$(stall_reader 50000)
	(sleep 0.5 && eval "$stall") &
	extpmu top --once >report
	cat report
	within "lost samples" "$(figure Lost)" 50 3
}

run_tests counters_that_others_need_are_left_to_them a_stalled_reader_shows_as_lost_samples
