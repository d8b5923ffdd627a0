#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu top, where and stat on a core that Linux runs: they leave it alone, and give names.

# shellcheck source=selftests/tool/isolated-common.sh
. "$(dirname "$0")/isolated-common.sh"
# shellcheck source=selftests/tool/top-common.sh
. "$(dirname "$0")/top-common.sh"

# undisturbed ARGUMENT...: runs extpmu, which must not interrupt the isolated core. Writes output.
undisturbed() {
	disturbance 2 extpmu "$@"
	cat output
	equal "the interrupts from $*" "$interrupts" 0
}

an_idle_core_is_called_idle_and_runs_nothing() {
	reset_board
	# Linux's own work on that core goes on for a second after the boot or a task's end.
	sleep 2.1
	undisturbed where
	equal "its instructions" "$instructions" 0
	grep -A2 '^Core 2' output >answer
	has answer '^Core 2: idle, asleep at Non-secure EL1$'
	has answer '^  Task: swapper$'
	has answer ' cpu_do_idle\+0x[0-9a-f]+ in \[kernel\]$'

	undisturbed top --core 3 --once
	equal "its instructions" "$instructions" 0

	undisturbed stat --core 2 -x, -- sleep 0.05
	equal "its instructions" "$instructions" 0
	equal "the load" "$(field output load)" 0.0
	equal "the idle task" "$(field output task:swapper)" 100.0
}

a_task_that_polls_is_named_and_never_interrupted() {
	start_poller
	undisturbed stat --core 2 -x, -- sleep 0.03
	equal "the load" "$(field output load)" 100.0
	equal "its share" "$(field output task:pie)" 100.0

	start=$(cut -d' ' -f1 /proc/uptime)
	undisturbed where --core 2
	within seconds "$(awk -v start="$start" '{ print $1 - start }' /proc/uptime)" 0.5 0.5
	has output '^Core 2: .*running at Non-secure EL0$'
	has output "^  Task: pie \\($poller\\)$"
	has output 'inlined in in_pie at .*worker.c:[0-9]+$'
	has /proc/"$poller"/status '^State:.R'
}

# The task polls for the first tenth of the second.
top_gives_a_tasks_share_and_never_interrupts_it() {
	"$WORKERS/pie" poll work 150 sleep 20000 &
	trap 'kill $!; wait' EXIT
	sleep 0.03
	undisturbed top --core 2 --once -F 2000
	mv output report
	within load "$(figure Load)" 10 2.5
	equal "the task's share" "$(share_of pie)" "$(share_of in_pie)"
	has report "%  pie \\($!\\)$"
	within "the idle task" "$(share_of swapper)" 90 2.5
}

run_tests an_idle_core_is_called_idle_and_runs_nothing \
	a_task_that_polls_is_named_and_never_interrupted \
	top_gives_a_tasks_share_and_never_interrupts_it
