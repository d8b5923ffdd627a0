#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# perf's own tests, which read every PMU's sysfs files and parse its events.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# run_suites PATTERN: those whose names match. Given a name, perf 6.12 runs no subtest.
run_suites() {
	perf test list 2>&1 | sed -En "s/^ *([0-9]+): .*($1).*/\1/p" | xargs -r perf test 2>&1 |
		grep -v Running || true
}

# passes PATTERN. perf skips what it has no hardware for.
passes() {
	run_suites "$1" | tee results
	has results ': Ok$'
	lacks results FAILED
}

our_pmus_are_loaded() {
	[ -n "$(ls /sys/module/extpmu_core/holders)" ]
}

# fares_the_same PATTERN: for suites that fail here, whatever is loaded.
fares_the_same() {
	modules=$(ls /sys/module/extpmu_core/holders)

	run_suites "$1" | tee with
	echo "$modules" | xargs rmmod
	run_suites "$1" >without
	for module in $modules; do
		insmod "/lib/modules/$module.ko"
	done
	has with ': Ok$'
	equal "the results" "$(cat with)" "$(cat without)"
}

event_parsing() {
	passes 'Parse event definition strings'
}

event_parsing_fares_the_same_without_our_pmus() {
	fares_the_same 'Parse event definition strings'
}

pmu_formats_and_sysfs() {
	passes 'Sysfs PMU tests|Parse perf pmu format'
}

# perf 6.12 cannot parse its own metrics on this board.
event_tables_fare_the_same_without_our_pmus() {
	fares_the_same 'PMU events|PMU JSON event'
}

# Two of the strings name the tracepoints of system calls, which only Debian's kernel has.
parsing=event_parsing
[ -d /sys/kernel/tracing/events/syscalls ] || parsing=event_parsing_fares_the_same_without_our_pmus
set -- our_pmus_are_loaded $parsing pmu_formats_and_sysfs
[ "${STRESS:-}" != full ] || set -- "$@" event_tables_fare_the_same_without_our_pmus
run_tests "$@"
