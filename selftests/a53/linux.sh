#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Debian's perf on the cores that Linux runs.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

code_that_runs_with_interrupts_off_is_seen() {
	insmod "$TESTS/../irqs_off.ko" cpu=1
	thread=$(pidof irqs_off)
	taskset 1 perf record -q -B -a -F 20000 -e a53_pmu_1/a53_pc/ -o ours -- sleep 0.5
	taskset 1 perf record -q -B -C 1 -c 50021 -e armv8_cortex_a53/cpu_cycles/ -o theirs \
		-- sleep 0.2
	taskset 1 perf report --stdio -i ours --sort pid,dso,symbol >report
	taskset 1 perf report --stdio -i theirs --sort symbol >their-report
	rmmod irqs_off

	has report "$thread:irqs_off +\[irqs_off\] +\[k\] with_interrupts_off"
	within "a53_pc, with interrupts off" "$(share report with_interrupts_off)" 30 2
	within "armv8_pmuv3, with interrupts off" "$(share their-report with_interrupts_off)" 0 2
	within "armv8_pmuv3, with them on" "$(share their-report with_interrupts_on)" 70 5
}

kernel_and_user_symbols_go_to_the_right_process() {
	taskset 1 perf record -q -a -F 10000 -e a53_pmu_2/a53_pc/ \
		-- "$TESTS/a53/stimulus" work 2
	perf report --stdio --sort comm,dso,symbol >report
	has report 'stimulus +stimulus +\[\.\] work_in_user_mode'
	has report 'stimulus +\[kernel.kallsyms\] +\[k\] .*(el0_svc|getppid)'
}

a_bare_name_skips_the_cores_of_armv8_pmuv3() {
	dmesg -c >/dev/null
	perf stat -v -e a53_inst_retired true >counts 2>&1
	has counts a53_pmu_2
	has counts a53_pmu_3
	lacks counts 'a53_pmu_[01]|not supported'
	dmesg >log
	lacks log refused
}

status_says_how_to_count_on_them() {
	stimulus reset
	stimulus rig
	extpmu status >report
	grep -A1 a53_pmu_0 report >first
	has first 'runs Linux'
	has first '/pmu node'
	extpmu stat --core 2 -x, -- "$TESTS/a53/stimulus" work 2 >metrics
	within "core 2's busy share" "$(field metrics busy)" 95 5
}

run_tests code_that_runs_with_interrupts_off_is_seen \
	kernel_and_user_symbols_go_to_the_right_process a_bare_name_skips_the_cores_of_armv8_pmuv3 \
	status_says_how_to_count_on_them
