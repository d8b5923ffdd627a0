#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What the driver checks before its first access, and what extpmu status makes of the tree.

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

PMUS=/sys/bus/event_source/devices
TREE=/sys/firmware/devicetree/base

load_driver() {
	insmod /lib/modules/extpmu_a53.ko
}

accesses() {
	for core in 0 1 2 3; do
		board --core $core tally accesses
	done | xargs
}

core_1_switches() {
	echo $(($(devmem 0xa0001020 64)))
}

the_clock_and_the_power_domain_come_before_the_first_access() {
	fails_with 'fed30000.pmu has no PMU: .* has no driver yet' extpmu status
	equal "core 1's accesses" "$(board --core 1 tally accesses)" 0
	rmmod extpmu_a53

	insmod "$TESTS/../stand_ins.ko"
	equal "the clock and the power" "$(core_1_switches)" $((0x60000))
	load_driver
	equal "core 1's status" "$(cat $PMUS/a53_pmu_1/status)" ready
	equal "core 1's bus errors" "$(board --core 1 tally errors)" 0

	rmmod extpmu_a53
	sleep 0.1
	equal "the clock and the power afterwards" "$(core_1_switches)" $((0x60000))
	load_driver
}

a_secure_boot_is_refused() {
	rmmod extpmu_a53
	board set debug-domain-off
	before=$(accesses)
	load_driver

	equal "the accesses to the frames" "$(accesses)" "$before"
	ls $PMUS >pmus
	lacks pmus a53_pmu
	dmesg >log
	has log 'fef30000.pmu: .*held in reset, as after a secure boot'
	fails_with 'fef30000.pmu has no PMU' extpmu status
	cat refusal
	has refusal '^  the debug logic is held in reset, as after a secure boot'

	rmmod extpmu_a53
	board clear debug-domain-off
	load_driver
	equal "core 2's status" "$(cat $PMUS/a53_pmu_2/status)" ready
}

# expect_advice WORDS: of cpufreq and cpuidle, extpmu status names just those.
expect_advice() {
	extpmu status >report
	equal "the advice" "$(grep -o '^cpu[a-z]*' report | xargs)" "$1"
}

# The tool is shown an edited copy of the tree, which saves a boot for each case.
status_names_what_can_change_the_clock() {
	board start "$TESTS/control.elf"
	expect_advice ''

	cp -r $TREE tree
	mount -o bind tree $TREE
	trap 'umount $TREE; board "do" power-off' EXIT
	printf '\0\0\1\1' | tee tree/opp-table-cpu/phandle >tree/cpus/cpu@1/operating-points-v2
	expect_advice cpufreq
	printf '\0\0\1\2' >tree/cpus/idle-states/cpu-sleep-0/phandle
	printf '\0\0\1\3\0\0\1\2' >tree/cpus/cpu@0/cpu-idle-states
	expect_advice 'cpufreq cpuidle'
	cat report

	printf 'disabled\0' >tree/opp-table-cpu/opp01/status
	expect_advice cpuidle
	printf 'disabled\0' >tree/cpus/idle-states/cpu-sleep-0/status
	expect_advice ''
}

run_tests the_clock_and_the_power_domain_come_before_the_first_access a_secure_boot_is_refused \
	status_names_what_can_change_the_clock
