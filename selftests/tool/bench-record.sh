#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What a whole recording costs an isolated core, and whether the flight recorder grows.
# CPUs 1 and 2 are isolated; armv8_pmuv3 has the counters of the first.

# shellcheck source=selftests/tool/isolated-common.sh
. "$(dirname "$0")/isolated-common.sh"

# row NAME CORE COMMAND...
row() {
	name=$1
	shift
	disturbance "$@" -- sleep 0.2
	echo "$name: $interrupts interrupts and $instructions instructions on the idle core"
}

a_recording_costs_an_isolated_core_nothing() {
	row "perf record, armv8_pmuv3" 1 perf record -q -B --no-bpf-event -C 1 \
		-e armv8_cortex_a53/cpu_cycles/
	[ $interrupts -gt 0 ]
	row "perf record, a53_pc" 2 perf record -q -B --no-bpf-event -a -e a53_pmu_2/a53_pc/
	[ $interrupts -gt 0 ]
	sleep 1
	row "extpmu record" 2 extpmu record --core 2 -N
	equal "its cost" "$interrupts $instructions" '0 0'
}

# peak_kb SECONDS
peak_kb() {
	# shellcheck disable=SC2016 # the command expands it
	extpmu record --core 2 -q -N -F 20000 --last 50ms -- sh -c '
		for _ in $(seq $((20 * $0))); do "$1" poll work 3; sleep 0.04; done
		grep VmHWM /proc/$PPID/status' "$1" "$WORKERS/pie" 2>messages | awk '{ print $2 }'
}

the_flight_recorders_memory_does_not_grow() {
	within "peak kB with four times as long" "$(peak_kb 8)" "$(peak_kb 2)" 512
}

run_tests a_recording_costs_an_isolated_core_nothing the_flight_recorders_memory_does_not_grow
