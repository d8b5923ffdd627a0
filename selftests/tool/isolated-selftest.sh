#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu selftest, beside an isolated core and the real-time work on it.

# shellcheck source=selftests/tool/isolated-common.sh
. "$(dirname "$0")/isolated-common.sh"

an_isolated_core_runs_nothing() {
	reset_board
	# Linux's own work on that core goes on for a second after the boot or a task's end.
	sleep 2.1
	disturbance 2 extpmu selftest
	equal "its interrupts" "$interrupts" 0
	equal "its instructions" "$instructions" 0
	sed -n '/^a53_pmu_2/,/^$/p' output >core
	has core 'status +ok'
	has core 'PC samples +skipped: the core is isolated; .* --core 2$'
	has output '^6 passed, 0 failed'
}

a_task_that_polls_is_not_awaited() {
	"$WORKERS/pie" poll work 1000 &
	poller=$!
	trap 'kill $poller; wait' EXIT
	sleep 0.01
	extpmu selftest --core 2 >report
	has report 'PC samples +skipped: a real-time task keeps CPU 2'
	has /proc/$poller/status '^State:.R'
	sleep 0.01
	equal "the processes that it left" "$(pidof extpmu)" ''
}

# The task leaves gaps of 1 ms, which are shorter than a run for the slowdown.
a_periodic_task_gives_no_false_figure() {
	# shellcheck disable=SC2046 # they are several words
	"$WORKERS/pie" poll $(yes work 3 sleep 1 | head -n 2000) &
	trap 'kill $!; wait' EXIT
	sleep 0.01
	extpmu selftest --core 2 >report || fail "$(cat report)"
	has report 'slowdown at 10 kHz +skipped: other tasks keep taking the core'
	lacks report 'slowdown.*%'
	has report 'PC samples +(ok|skipped: other tasks keep)'
	has report 'counts +(ok|skipped: (likewise|other tasks keep))'
}

counters_that_are_taken_are_no_failure() {
	events=$(printf 'a53_pmu_2/a53_%s/D,' cpu_cycles inst_retired ld_retired st_retired \
		br_immed_retired pc_write_retired exc_taken)
	perf stat -o counts -e "${events%,}" -- extpmu selftest --core 2 >report ||
		fail "$(cat report)"
	has report 'PC samples +ok'
	has report "counts +skipped: other events hold the core's counters"
	has report 'overflow interrupt +skipped'
	has report 'cycles in WFI +skipped'
}

run_tests an_isolated_core_runs_nothing a_task_that_polls_is_not_awaited \
	a_periodic_task_gives_no_false_figure counters_that_are_taken_are_no_failure
