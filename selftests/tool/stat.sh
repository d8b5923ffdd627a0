#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu stat. The arithmetic of its corner cases is in unit/metrics_test.c.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

RATES="l1d_miss_rate=25 l1i_miss_rate=2 l2_miss_rate=40 branch_miss_rate=15 stall_icache=1
	stall_itlb=2 stall_decode=3 stall_other_fetch=4 stall_address=5 stall_simd=6
	stall_other_interlock=7 stall_load=12 stall_store=9"
SLEEPY=$TESTS/rates/50000-400-0.elf
EVEN=$TESTS/rates/1000-300-1.elf

# measure ELF SECONDS [EL]
measure() {
	extpmu stat -x, -- sh -c "$RUN_FOR" "$@" >metrics 2>messages || fail "$(cat messages)"
}

# expect_rates TOLERANCE
expect_rates() {
	for wanted in $RATES; do
		within "${wanted%=*}" "$(field metrics "${wanted%=*}")" "${wanted#*=}" "$1" >figure ||
			fail "$(cat figure messages)"
	done
}

# has_no_value KEY...
has_no_value() {
	for key; do
		has metrics "^,[^,]*,$key\$"
	done
}

# expect_control_loop set|clear IPC TOLERANCE SECONDS
expect_control_loop() {
	reset_board
	board "$1" wfi-cycles-run
	board start "$TESTS/control.elf"
	extpmu stat -x, -- sleep "$4" >metrics
	within busy "$(field metrics busy)" 30 3
	within interrupts "$(field metrics interrupts)" 1000 10
	within IPC "$(field metrics ipc)" "$2" "$3"
}

a_control_loop_whose_cycles_stop_in_wfi() {
	expect_control_loop clear 1 0.01 0.3
}

# Under -icount, a few percent of the busy time go to Linux's instructions.
a_control_loop_whose_cycles_run_in_wfi() {
	expect_control_loop set 0.97 0.09 1
}

# As many cycles again as instructions, injected. That fits a counter that runs in WFI too.
a_low_ipc_is_not_taken_for_cycles_in_wfi() {
	reset_board
	board start "$TESTS/control.elf"
	# shellcheck disable=SC2016 # the command expands it
	extpmu stat -x, -- sh -c 'before=$(board total 0x08); sleep 0.2
		board inject 0x11 $(($(board total 0x08) - before))' >metrics
	within IPC "$(field metrics ipc)" 0.5 0.03
}

every_rate_comes_from_its_own_events() {
	reset_board
	measure "$EVEN" 1
	expect_rates 0.45
	within stalled "$(field metrics stalled)" 49 2
	equal lost_time "$(field metrics lost_time | wc -w)" 1
}

rates_hold_for_loops_from_20_hz_to_1_khz() {
	for loop in 50000-400 20000-500 1000-50; do
		reset_board
		measure "$TESTS/rates/$loop-0.elf" 3
		expect_rates 10
		within "$loop: L2 misses" "$(field metrics l2_miss_rate)" 40 10
		within "$loop: stalled" "$(field metrics stalled)" 49 10
	done
}

too_short_a_run_gets_no_rate_and_the_reason() {
	reset_board
	board start "$SLEEPY"
	extpmu stat -x, -- sleep 0.12 >metrics 2>messages
	has_no_value l1d_miss_rate branch_miss_rate stalled stall_load
	has messages 'no value for .*l1d_miss_rate.*measure for longer'
	within IPC "$(field metrics ipc)" 1 0.01

	extpmu stat -I 60 -x, -- sleep 0.2 >metrics 2>messages
	equal "the intervals without a rate" "$(grep -c '^[0-9.]*,,%,l1d_miss_rate' metrics)" 4
	has messages 'no value for .*l1d_miss_rate.*measure for longer'
	extpmu stat -- true >metrics 2>messages
	has metrics 'n/a +busy$'
	has messages 'no value for .*busy.*25 ms'
}

# Nearly all the work falls in the last millisecond, and goes on after the end.
work_at_the_very_end_has_its_true_ipc() {
	reset_board
	board start "$TESTS/rig.elf"
	board turn 200
	extpmu stat -x, -- sh -c "sleep 0.01; exec board start '$TESTS/shares.elf'" \
		>metrics 2>messages
	reset_board
	board turn 0
	within IPC "$(field metrics ipc)" 1 0.01
}

a_restart_shows_as_lost_time() {
	reset_board
	board start "$TESTS/control.elf"
	extpmu stat -x, -- sleep 0.05 >metrics
	equal "the lost time of a quiet run" "$(field metrics lost_time)" 0

	extpmu stat -x, -- sh -c 'for i in 1 2 3 4 5 6 7 8; do sleep 0.01; board do restart; done' \
		>metrics 2>messages
	logged=$(sed -n 's/.*up to \([0-9]*\) ns went uncounted.*/\1/p' messages |
		awk '{ sum += $1 } END { print sum + 0 }')
	[ "$logged" -gt 0 ] || fail "no loss in: $(cat messages)"
	within lost_time "$(field metrics lost_time)" "$logged" $((logged / 8))
	within IPC "$(field metrics ipc)" 1 0.01
	extpmu stat -- board 'do' restart >metrics
	has metrics '[1-9][0-9]* ns +went uncounted'
}

a_stalled_reader_changes_no_figure() {
	reset_board
	board start "$TESTS/control.elf"
	extpmu stat -x, -- sh -c "$(stall_reader 5000 25 7300)" >metrics
	within busy "$(field metrics busy)" 30 5
	within interrupts "$(field metrics interrupts)" 1000 10
	within IPC "$(field metrics ipc)" 1 0.01
}

# The inner run's pinned events take the counters that the outer run left, and one too few.
another_user_of_the_counters_spoils_no_figure() {
	reset_board
	board start "$EVEN"
	extpmu stat -x, -- sh -c 'extpmu stat -x, -- sleep 0.2 >inner 2>messages' >outer
	has messages 'no value for .*the counters are taken'
	for file in inner outer; do
		for wanted in interrupts=0 $RATES; do
			value=$(field $file "${wanted%=*}")
			[ ! "$value" ] || within "$file ${wanted%=*}" "$value" "${wanted#*=}" 0.9
		done
	done
	within "the inner IPC" "$(field inner ipc)" 1 0.01
	within "the outer IPC" "$(field outer ipc)" 1 0.01
}

# Under -icount, Linux's instructions stretch the firmware's 30% a little.
expect_cycles_and_busy_time_alone() {
	within busy "$(field metrics busy)" 33 6
	within "cycles, in millions" $(($(field metrics cycles) / 1000000)) 62 5
	has_no_value ipc interrupts l1d_miss_rate stalled
	has messages 'no value for ipc, interrupts, l1d_miss_rate.*Xen'
	lacks messages 'did no work'
}

a_hypervisor_leaves_cycles_and_busy_time() {
	reset_board
	measure "$EVEN" 0.2 2
	expect_cycles_and_busy_time_alone

	board start "$EVEN" 2
	extpmu stat -x, -- sleep 0.2 >metrics 2>messages
	expect_cycles_and_busy_time_alone
}

intervals_repeats_and_the_commands_status() {
	reset_board
	board start "$SLEEPY"
	extpmu stat -I 100 -x ';' -- sleep 0.35 >metrics
	equal intervals "$(grep -cE '^0\.[0-9]{9};[0-2]\.[0-9];%;busy$' metrics)" 4

	extpmu stat -r 3 -- sh -c 'echo run >>runs; sleep 0.1' >metrics
	equal runs "$(grep -c run runs)" 3
	has metrics '^Core 3 over 0\.1[01][0-9] s'

	exits_with 7 extpmu stat -- sh -c 'exit 7' >metrics
	exits_with 127 extpmu stat -- nowhere 2>messages
	has messages 'cannot run nowhere'
	fails_with 'run as root' su nobody -c 'extpmu stat -- true'
}

run_tests a_control_loop_whose_cycles_stop_in_wfi a_control_loop_whose_cycles_run_in_wfi \
	a_low_ipc_is_not_taken_for_cycles_in_wfi every_rate_comes_from_its_own_events \
	rates_hold_for_loops_from_20_hz_to_1_khz too_short_a_run_gets_no_rate_and_the_reason \
	work_at_the_very_end_has_its_true_ipc a_restart_shows_as_lost_time \
	a_stalled_reader_changes_no_figure \
	another_user_of_the_counters_spoils_no_figure a_hypervisor_leaves_cycles_and_busy_time \
	intervals_repeats_and_the_commands_status
