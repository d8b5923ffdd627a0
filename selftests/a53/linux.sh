#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Debian's perf on the cores that Linux runs.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

# profile_irqs_off ROUNDS OPTION...: the report of CPU 1 running the module's loop.
profile_irqs_off() {
	rounds=$1
	shift
	taskset 1 perf record -q -B --no-bpf-event "$@" -- taskset 2 \
		sh -c "echo $rounds >/sys/module/irqs_off/parameters/rounds"
	perf report --stdio --comms sh --percentage relative --sort symbol
}

code_that_runs_with_interrupts_off_is_seen() {
	insmod "$TESTS/../irqs_off.ko"
	profile_irqs_off 4000 -a -F 25000 -e a53_pmu_1/a53_pc/ >ours
	profile_irqs_off 1000 -C 1 -c 30011 -e armv8_cortex_a53/cpu_cycles/ >theirs
	within "a53_pc, with interrupts off" "$(share ours with_interrupts_off)" 30 2
	within "armv8_pmuv3, with interrupts off" "$(share theirs with_interrupts_off)" 0 2
	within "armv8_pmuv3, with them on" "$(share theirs with_interrupts_on)" 70 5
}

kernel_and_user_symbols_go_to_the_right_process() {
	taskset 1 perf record -q -B --no-bpf-event -a -g -F 10000 -e a53_pmu_2/a53_pc/ \
		-- "$TESTS/a53/stimulus" work 2
	# With -g, a chain of one frame, and none made up from the link register.
	perf script -F event,ip >chains
	equal frames "$(grep -cE '^\s+[0-9a-f]+$' chains)" "$(grep -c a53_pc chains)"
	perf report --stdio -g none --sort comm,dso,symbol >profile
	has profile 'stimulus +stimulus +\[\.\] work_in_user_mode'
	has profile 'stimulus +\[kernel.kallsyms\] +\[k\] .*(el0_svc|getppid)'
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
	extpmu status >profile
	grep -A1 a53_pmu_0 profile >first
	has first 'runs Linux'
	has first '/pmu node'
	extpmu stat --core 2 -x, -- "$TESTS/a53/stimulus" work 2 >metrics
	within "core 2's busy share" "$(field metrics busy)" 95 5
}

run_tests code_that_runs_with_interrupts_off_is_seen \
	kernel_and_user_symbols_go_to_the_right_process a_bare_name_skips_the_cores_of_armv8_pmuv3 \
	status_says_how_to_count_on_them
