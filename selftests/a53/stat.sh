#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu stat and extpmu status.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

# expect_control_loop set|clear
expect_control_loop() {
	stimulus reset
	board "$1" wfi-cycles-run
	extpmu stat -x, -- sh -c "$RUN_FOR" "$TESTS/control.elf" 1 >metrics
	within busy "$(field metrics busy)" 30 3
	within interrupts "$(field metrics interrupts)" 1000 50
	within IPC "$(field metrics ipc)" 1 0.12
}

a_control_loop_whose_cycles_stop_in_wfi() {
	expect_control_loop clear
}

a_control_loop_whose_cycles_run_in_wfi() {
	expect_control_loop set
}

every_rate_comes_from_its_own_events() {
	stimulus reset
	stimulus rig
	extpmu stat -x, -- "$TESTS/a53/stimulus" inject 0x11 10000 0x08 4000 \
		0x04 1000 0x03 50 0x14 1000 0x01 20 0x16 100 0x17 40 0x12 200 0x10 30 \
		0xe1 100 0xe2 200 0xe3 300 0xe0 400 0xe5 500 0xe6 600 0xe4 700 0xe7 800 0xe8 900 \
		>metrics
	within IPC "$(field metrics ipc)" 0.4 0.005
	for wanted in l1d_miss_rate=5 l1i_miss_rate=2 l2_miss_rate=40 branch_miss_rate=15 \
		stall_icache=1 stall_itlb=2 stall_decode=3 stall_other_fetch=4 stall_address=5 \
		stall_simd=6 stall_other_interlock=7 stall_load=8 stall_store=9; do
		within "${wanted%=*}" "$(field metrics "${wanted%=*}")" "${wanted#*=}" 0.45
	done
	within stalled "$(field metrics stalled)" 45 2
}

intervals_repeats_and_the_commands_status() {
	stimulus reset
	stimulus rig
	extpmu stat -I 100 -x ';' -- sleep 0.35 >metrics
	equal intervals "$(grep -cE '^0\.[0-9]+;0\.0;%;busy$' metrics)" 4

	extpmu stat -r 3 -- sh -c 'echo run >>runs; sleep 0.05' >metrics
	equal runs "$(grep -c run runs)" 3
	has metrics '0\.0 % +busy'

	status=0
	extpmu stat -- sh -c 'sleep 0.05; exit 7' >metrics || status=$?
	equal "the status" $status 7
	fails_with 'whole number' extpmu stat -I soon
	fails_with 'needs a command' extpmu stat -r 2
}

prohibited_counting_is_no_plain_zero() {
	stimulus reset
	board debug non-secure
	board start "$TESTS/control.elf" 3
	fails_with 'enable Secure debug' extpmu stat -- sleep 0.05
	lacks refusal '0\.00 +IPC'
	fails_with 'a53_pmu_3: unusable: .*Secure' extpmu status
	has refusal SPNIDEN
}

status_says_what_to_change() {
	stimulus reset
	fails_with 'a53_pmu_3: waiting: .*powered off' extpmu status
	board 'do' hold-reset
	fails_with 'a53_pmu_3: waiting: .*reset' extpmu status
	stimulus rig
	extpmu status >report
	has report 'a53_pmu_3: ready'
	fails_with 'Run as root' su nobody -c 'extpmu status'

	board debug non-secure
	board set monitor-sets-epmad
	fails_with 'MDCR_EL3.EPMAD' extpmu status
	stimulus reset
}

status_explains_a_missing_pmu() {
	rmmod extpmu_a53
	fails_with 'not loaded' extpmu status
	fails_with 'no A53 PMU' extpmu stat -- true

	board set wrong-part
	insmod /lib/modules/extpmu_a53.ko
	dmesg >log
	has log 'fef30000.pmu: .*no Cortex-A53 PMU frame'
	fails_with 'rejected its device-tree node' extpmu status

	stimulus reset
	rmmod extpmu_a53
	insmod /lib/modules/extpmu_a53.ko
}

# Last, since nothing undoes it.
lockdown_is_honoured() {
	mount -t securityfs none /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	fails_with 'locked down' extpmu status
	fails_with . perf stat -e a53_pmu_3/a53_inst_retired/u true
	dmesg >log
	has log 'a53_pmu_3: perf event refused: the kernel is locked down'
}

run_tests a_control_loop_whose_cycles_stop_in_wfi a_control_loop_whose_cycles_run_in_wfi \
	every_rate_comes_from_its_own_events intervals_repeats_and_the_commands_status \
	prohibited_counting_is_no_plain_zero status_says_what_to_change \
	status_explains_a_missing_pmu lockdown_is_honoured
