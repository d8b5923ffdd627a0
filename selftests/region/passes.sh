#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu passes, on a loop whose passes take 100 us, but for one in 1,000 that takes 300.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/../a53/common.sh"

PERIOD_US=20
# A period for each end of a stretch.
ERROR_US=40

# record EVENTS SECONDS
record() {
	mkdir 'a folder'
	extpmu record --elf "$TESTS/late.elf" --core 3 -o 'a folder/late.data' -q --synth=no -N -B \
		--no-bpf-event -m 1024 -c ${PERIOD_US}000 -e "$1" -- \
		sh -c "$RUN_FOR" "$TESTS/late.elf" "$2"
}

figure() {
	awk -v name="$1" '$1 == name { print $2 }' out
}

the_late_pass_is_found() {
	extpmu passes --idle idle -i 'a folder/late.data' >out
	cat out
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
	record a53_pc 0.21
	the_late_pass_is_found
	fails_with "no function 'rest'" extpmu passes --idle idle,rest -i 'a folder/late.data'
}

it_compares_counts_even_if_wfi_hides_the_pc() {
	board set wfi-hides-pc
	record '{a53_pc,a53_st_retired}:S' 0.21
	board clear wfi-hides-pc
	the_late_pass_is_found
	equal "the excess of stores" "$(awk '/a53_st_retired/ { print $3 }' out)" +500
}

bad_input_is_refused() {
	fails_with 'with --idle' extpmu passes
	fails_with 'cannot read the recording perf.data' extpmu passes --idle idle
	echo text >perf.data
	fails_with 'perf cannot read' extpmu passes --idle idle
	perf record -q -N -B --no-bpf-event -e task-clock true
	fails_with 'no a53_pc samples' extpmu passes --idle idle
	record a53_pc 0.002
	fails_with 'no whole stretch' extpmu passes --idle _start -i 'a folder/late.data'
}

run_tests it_names_the_function_at_fault it_compares_counts_even_if_wfi_hides_the_pc \
	bad_input_is_refused
