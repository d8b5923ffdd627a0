#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Beside coresight-cpu-debug, on the board of coresight.dts.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

LOAD='insmod /lib/modules/kernel/coresight-cpu-debug.ko enable=1'

expect_working_pmu() {
	has /proc/iomem 'fee10000.*fee10000.debug'
	equal "the status" "$(cat /sys/bus/event_source/devices/a53_pmu_2/status)" ready
}

it_can_claim_and_lock_the_frame_during_a_run() {
	extpmu stat --core 2 -x, -- sh -c "$LOAD && sleep 0.5" >metrics
	expect_working_pmu
	# Under the lock, an idle core would seem busy for ever.
	within "the busy share" "$(field metrics busy)" 10 10
	equal "the lost time" "$(field metrics lost_time)" 0
}

it_can_have_the_frame_first() {
	rmmod extpmu_a53
	insmod /lib/modules/extpmu_a53.ko
	expect_working_pmu
	equal "the software lock" "$(devmem 0xfee10fb4)" 0x00000003
}

run_tests it_can_claim_and_lock_the_frame_during_a_run it_can_have_the_frame_first
