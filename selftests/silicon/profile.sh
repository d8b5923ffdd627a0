#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Profiles of firmware that uses SMC, and of a core that samples only branch targets.

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

PERIOD_US=20

# record ELF LEVEL SECONDS
record() {
	# shellcheck disable=SC2016 # the inner shell expands it
	extpmu record --elf "$TESTS/$1" --core 3 -q --synth=no -N -B --no-bpf-event \
		-c ${PERIOD_US}000 -e a53_pc -- \
		sh -c 'board start "$0" "$1" && sleep "$2" && board do hold-reset' "$TESTS/$1" "$2" "$3"
}

figure() {
	awk -v name="$1" '$1 == name { print $2 }' out
}

firmware_at_el3_switches_tasks_by_smc() {
	record yield.elf 3 0.03
	perf report --stdio --sort sym >profile 2>/dev/null
	within "the first task's share" "$(share profile first_task)" 70 4
	within "the second task's share" "$(share profile second_task)" 30 4
}

passes_are_timed_from_branch_targets_alone() {
	board set samples-branch-targets
	record late.elf 1 0.03
	board clear samples-branch-targets
	extpmu passes --idle idle >out
	cat out
	within median "$(figure median)" 100 10
	within minimum "$(figure minimum)" 100 $((2 * PERIOD_US))
	within maximum "$(figure maximum)" 100 $((2 * PERIOD_US))
}

run_tests firmware_at_el3_switches_tasks_by_smc passes_are_timed_from_branch_targets_alone
