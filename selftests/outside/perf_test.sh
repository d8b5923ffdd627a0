#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# perf's own tests, which read every PMU's sysfs files and parse its events.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# passes PATTERN: the suites whose names match. Given a name, perf 6.12 runs no subtest.
passes() {
	perf test list 2>&1 | sed -En "s/^ *([0-9]+): .*($1).*/\1/p" >numbers
	has numbers .
	xargs perf test <numbers >results 2>&1 || true
	cat results
	has results ': Ok$'
	lacks results FAILED
}

our_pmus_are_loaded() {
	[ -n "$(ls /sys/module/extpmu_core/holders)" ]
}

event_parsing() {
	passes 'Parse event definition strings'
}

pmu_formats_and_sysfs() {
	passes 'Sysfs PMU tests|Parse perf pmu format'
}

pmu_events() {
	passes 'PMU events|PMU JSON event'
}

run_tests our_pmus_are_loaded event_parsing pmu_formats_and_sysfs pmu_events
