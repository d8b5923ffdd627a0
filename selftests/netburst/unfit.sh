#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# For a guest that is no Pentium 4, or one whose counters are absent.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

the_module_refuses_to_load_and_says_why() {
	cause='this CPU is not a Pentium 4'
	! grep -q GenuineIntel /proc/cpuinfo || ! grep -q '^cpu family.*: 15$' /proc/cpuinfo ||
		cause="the kernel's p4 driver is not running"

	fails_with 'No such device' insmod /lib/modules/extpmu_netburst.ko
	dmesg | grep netburst: >log
	has log "$cause"
	[ ! -e /sys/bus/event_source/devices/netburst ]
}

run_tests the_module_refuses_to_load_and_says_why
