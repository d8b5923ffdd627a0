#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu passes, on a loop whose passes take 100 us, but for one in 1,000 that takes 300.
# unit/passes_test.c has its corner cases and its warnings.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

PERIOD_US=20
# A period for each end of a stretch.
ERROR_US=40

# record FIRMWARE EVENTS SCRIPT: the firmware runs for as long as the script.
record() {
	# Stalls must keep their time, even if extpmu has work on that CPU.
	start="renice -n -20 \$\$ && board start \"\$0\""
	mkdir -p 'a folder'
	extpmu record --elf "$TESTS/$1.elf" --core 3 -o 'a folder/late.data' -q --synth=no -N -B \
		--no-bpf-event -m 1024 -c ${PERIOD_US}000 -e "$2" -- \
		sh -c "$start && $3 && board do hold-reset" "$TESTS/$1.elf"
}

passes() {
	extpmu passes --idle idle -i 'a folder/late.data' >out 2>messages
	cat out messages
}

figure() {
	awk -v name="$1" '$1 == name { print $2 }' out
}

the_late_pass_is_found() {
	passes
	equal warnings "$(cat messages)" ''
	within median "$(figure median)" 100 10
	within minimum "$(figure minimum)" 100 $ERROR_US
	within maximum "$(figure maximum)" 300 $ERROR_US
	within resolution "$(figure resolution)" $PERIOD_US 4
	within stretches "$(figure stretches)" 1100 90
	equal "the function at fault" "$(grep -A1 'function$' out | awk 'END { print $4 }')" \
		recalibrate
	within "its excess" "$(awk '$4 == "recalibrate" { print $3 + 0 }' out)" 200 $ERROR_US
	has out ' filter$'
}

it_names_the_function_at_fault() {
	reset_board
	record late a53_pc 'sleep 0.21'
	the_late_pass_is_found
	fails_with "no function 'rest'" extpmu passes --idle idle --idle rest -i 'a folder/late.data'
	exits_with 1 extpmu passes --idle idle -i 'a folder/late.data' >/dev/full
}

it_compares_counts_even_if_wfi_hides_the_pc() {
	board set wfi-hides-pc
	record late '{a53_pc,a53_st_retired}:S' 'sleep 0.21'
	board clear wfi-hides-pc
	the_late_pass_is_found
	perf report -i 'a folder/late.data' --stdio --sort dso >profile 2>messages
	has profile '\[asleep\]'
	lacks messages .
	equal "the excess of stores" "$(awk '/a53_st_retired/ { print $3 }' out)" +500
}

# overrun.elf makes 100 passes in 20 ms, and then one that takes 30 ms more.
an_overrun_with_gaps_is_reported() {
	for setting in clear set; do
		board $setting wfi-hides-pc
		record overrun a53_pc "$(stall_reader 150 10 5000)"
		passes
		within maximum "$(figure maximum)" 30100 $ERROR_US
		has out '^maximum .* us at most'
		has out '^stretches .* with gaps'
		within "its lower bound" "$(awk '/^  at least/ { print $3 }' out)" 5000 100
		has out 'idle time could hide in ([5-9]|1[0-9]) gaps'
		within median "$(figure median)" 100 10
	done
	board clear wfi-hides-pc
}

# With the start of two programs, the recording lasts for about 40 ms.
a_hang_is_reported_as_at_least() {
	record overrun a53_pc 'sleep 0.03'
	passes
	within maximum "$(figure maximum)" 20000 5000
	has out '^maximum .* us at least'
	has out 'the recording ends in it'
	has out ' recalibrate$'
}

# key NAME: its first value in the JSON in the file "out".
key() {
	grep -o "\"$1\": [^,]*" out | sed -n '1s/.* //p'
}

# handler.elf never idles. Its handler takes 20 us in each 50, but one pass in 1,000 takes
# 35 us, and another starts 12 us late. There are two of each, in case a gap falls on one.
microseconds_are_told_apart_at_1_mhz() {
	extpmu record --elf "$TESTS/handler.elf" -q -N -F 1000000 -- \
		sh -c "$RUN_FOR" "$TESTS/handler.elf" 0.095
	exits_with 1 extpmu passes --in 'handler*' --period 50us --max 30us --json >out
	within passes "$(key count)" 2050 100
	within median "$(key median_us)" 20 2
	within "the 99th percentile" "$(key p99_us)" 20 2
	within maximum "$(key max_us)" 35 2
	within resolution "$(key resolution_us)" 1 0.1
	within period "$(key period_median_us)" 50 1
	has out '"functions": \[\{"name": "handler_retune"'
	within "the latest start" "$(key late_max_us)" 12 2
	has out '"held_by": \[\{[^}]*"function": "flush_log"'
	equal "missed periods" "$(key missed_periods)" 0
	# Linux's own work on the reader's CPU decides how long a pass a gap could hide.
	exits_with 0 extpmu passes --in 'handler*' --max "$(key max_at_most_us |
		awk '{ print $1 + 1 }')us" >report
}

# Without debug, the core gives no sample for the last 5 ms or more.
a_recording_that_ends_in_a_gap_passes_no_gate() {
	for rate in 50000 1000000; do
		extpmu record --elf "$TESTS/handler.elf" -q -N -F $rate -- sh -c \
			"board start '$TESTS/handler.elf'; sleep 0.002
			board debug none; sleep 0.005"
		reset_board
		exits_with 3 extpmu passes --in 'handler*' --max 1ms --json >out
		within "the longest pass that could hide" "$(key max_at_most_us)" 8000 2000
	done
}

bad_input_is_refused() {
	fails_with 'with --idle' extpmu passes
	fails_with 'cannot read the recording perf.data' extpmu passes --idle idle
	echo text >perf.data
	fails_with 'not a recording' extpmu passes --idle idle
	perf record -q -N -B --no-bpf-event -e task-clock true
	fails_with 'no timer samples' extpmu passes --idle idle
	record late a53_pc 'sleep 0.002'
	fails_with 'no whole stretch' extpmu passes --idle unexpected_exception -i 'a folder/late.data'
}

run_tests it_names_the_function_at_fault it_compares_counts_even_if_wfi_hides_the_pc \
	an_overrun_with_gaps_is_reported a_hang_is_reported_as_at_least \
	microseconds_are_told_apart_at_1_mhz a_recording_that_ends_in_a_gap_passes_no_gate \
	bad_input_is_refused
