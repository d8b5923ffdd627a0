#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu selftest, against the model's switches. Each run takes seconds, so the
# switches are set together, unless EACH_SWITCH is in the environment.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

# Each has what "board" is told, and the lines of core 2's report that this changes.
TRAITS='set wfi-cycles-run|cycles in WFI +run$
set wfi-hides-pc|PC in WFI +hidden$
set samples-branch-targets|sampled instructions +only branch targets
set accesses-stall|slowdown at 100 kHz +[1-9][.]|slowdown at 1 MHz +[1-9][0-9]*[.]
bus-delay 500|bus access +5[01][0-9] ns|highest rate +[3-8][0-9][0-9] kHz
set branches-overcount|counts +FAILED: 1040256 instructions
set overflow-irq-cut|overflow interrupt +FAILED: 0 samples
debug non-secure|debug authentication +DBGEN on, NIDEN on, SPIDEN off, SPNIDEN off'

USUAL='debug authentication +DBGEN on, NIDEN on, SPIDEN on, SPNIDEN on
status +ok
bus access +[0-9]{1,2} ns
PC samples +ok: 7?[0-9.]+%, .* for 70%, 20% and 10%
sampled instructions +every instruction
counts +ok: 910016 instructions counted, of 910016
overflow interrupt +ok: (19|2[0-3]) samples
slowdown at 10 kHz +0.00%
slowdown at 100 kHz +0.00%
slowdown at 1 MHz +0.00%
highest rate +(9[0-9][0-9]|10[0-4][0-9]) kHz
cycles in WFI +stop
PC in WFI +given'

# has_lines FILE: each line of the input is a pattern.
has_lines() {
	while read -r pattern; do
		has "$1" "^  $pattern"
	done
}

# set_traits LINES: of TRAITS.
set_traits() {
	echo "$1" | cut -d'|' -f1 | xargs -n2 board --core 2
}

clear_traits() {
	set_traits "$(echo "$TRAITS" | sed 's/^set/clear/; s/ 500|/ 0|/; s/ non-secure|/ all|/')"
	board --core 2 clear pc-sticks
}

# check_traits LINES: they change their own lines of the report, and no others.
check_traits() {
	wanted=0
	! echo "$1" | grep -q FAILED || wanted=1
	set_traits "$1"
	extpmu selftest --core 2 >report && status=0 || status=$?
	clear_traits
	cat report
	equal "the exit status" "$status" $wanted

	echo "$1" | cut -d'|' -f2- | tr '|' '\n' >changed
	has_lines report <changed
	sed 's/ +.*/ +/; s/slowdown.*/slowdown/' changed >labels
	echo "$USUAL" | grep -vFf labels | has_lines report
}

disturbances() {
	for tally in interrupts halts resets power-downs; do
		board tally $tally
	done
	board total 0x08
}

a_sound_board_passes_and_its_firmware_is_left_alone() {
	reset_board
	board start "$TESTS/rig.elf"
	sleep 0.01
	before=$(disturbances)
	extpmu selftest >report
	cat report
	equal "what the firmware core did" "$(disturbances)" "$before"

	has_lines report <<-END
		chip +xlnx,zynqmp-zcu102 xlnx,zynqmp$
		kernel +$(uname -r) #
		debug frame's ID +0x004bbd03
		PMU frame's ID +0x004bb9d3
		affinity +0x80000003
		counts +skipped: Linux's own driver has the counters
		PC samples +skipped: .*Linux does not run on this core
		slowdown at 10 kHz +skipped: a53_pmu_0 stands for this kind
	END
	echo "$USUAL" | has_lines report
	has report '^10 passed, 0 failed, [0-9]+ skipped$'
}

each_trait_changes_its_own_line() {
	if [ "$EACH_SWITCH" ]; then
		echo "$TRAITS" | while read -r trait; do
			check_traits "$trait"
		done
	else
		check_traits "$TRAITS"
	fi
}

false_samples_fail() {
	board --core 2 set pc-sticks
	extpmu selftest --core 2 --json >report && status=0 || status=$?
	clear_traits
	equal "the exit status" "$status" 1
	has report '"name": ?"pc_shares", ?"result": ?"failed"'
	has report '"name": ?"counts", ?"result": ?"passed", ?"text": ?"[^"]*", ?"value": ?0'
	has report '"failed": ?1,'
}

what_stands_in_the_way_is_named() {
	board --core 2 debug none
	fails_with 'DBGEN off, NIDEN off' extpmu selftest --core 2
	clear_traits
	has refusal 'status +FAILED: no-sampling'
	has refusal 'PC samples +FAILED'
	has refusal 'highest rate +skipped'

	reset_board
	extpmu selftest --core 3 >report
	has report 'status +off'
	fails_with 'needs root' su nobody -c 'extpmu selftest'

	rmmod extpmu_a53
	fails_with 'nodes +FAILED: .*not loaded. Run' extpmu selftest
	insmod /lib/modules/extpmu_a53.ko
}

run_tests a_sound_board_passes_and_its_firmware_is_left_alone each_trait_changes_its_own_line \
	false_samples_fail what_stands_in_the_way_is_named
