#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu status, for an A53.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

prohibited_counting_is_no_plain_zero() {
	reset_board
	board debug non-secure
	board start "$TESTS/control.elf" 3
	fails_with 'enable Secure debug' extpmu stat -- sleep 0.05
	has refusal 'n/a +IPC'
	fails_with 'a53_pmu_3: unusable: .*Secure' extpmu status
	has refusal SPNIDEN
}

status_says_what_to_change() {
	reset_board
	fails_with 'a53_pmu_3: waiting: .*powered off' extpmu status
	board 'do' hold-reset
	fails_with 'a53_pmu_3: waiting: .*reset' extpmu status
	board start "$TESTS/rates/50000-400-0.elf"
	extpmu status >report
	has report 'a53_pmu_3: ready'
	fails_with 'Run as root' su nobody -c 'extpmu status'

	board debug non-secure
	board set monitor-sets-epmad
	fails_with 'MDCR_EL3.EPMAD' extpmu status
	reset_board
}

status_explains_a_missing_pmu() {
	rmmod extpmu_a53
	fails_with 'not loaded' extpmu status
	fails_with 'no Cortex-A PMU' extpmu stat -- true

	board set wrong-part
	insmod /lib/modules/extpmu_a53.ko
	dmesg >log
	has log 'fef30000.pmu: .*no Cortex-A53 PMU frame'
	fails_with 'rejected its device-tree node' extpmu status

	reset_board
	rmmod extpmu_a53
	insmod /lib/modules/extpmu_a53.ko
}

# Last, since nothing undoes it.
lockdown_is_honoured() {
	mount -t securityfs none /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	fails_with 'locked down' extpmu status
	fails_with 'cannot count' extpmu stat -- true
	has refusal 'a53_pmu_3: perf event refused: the kernel is locked down'
}

run_tests prohibited_counting_is_no_plain_zero status_says_what_to_change \
	status_explains_a_missing_pmu lockdown_is_honoured
