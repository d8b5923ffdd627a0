#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What changes the guest for good, and so runs last.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/common.sh"

# In Linux 6.1, the sleeper's perf context would still point into the module.
the_module_unloads_under_a_thread_that_it_measured() {
	source=task-clock
	[ "$(uname -m)" != aarch64 ] || source=instructions
	"$APP" await 10 pass 1 &
	await test -e waiting
	define begin finish
	fails_with 'temporarily unavailable|in use' rmmod extpmu_region
	clear_regions
	usual -e $source --pid $! -- true >out 2>&1
	await rmmod extpmu_region
	fails_with 'modprobe extpmu_region' usual -- true
	kill -USR1 $!
	wait $!
	insmod /lib/modules/extpmu_region.ko
}

status_says_whether_regions_can_be_defined() {
	extpmu status >out || true
	has out '^region: ready'
	umount /sys/kernel/config
	fails_with 'region: unusable' extpmu status
	mount -t configfs config /sys/kernel/config
}

lockdown_forbids_only_kernel_triggers() {
	mount -t securityfs security /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	fails_with 'lockdown forbids' extpmu region --start "exec:$APP:begin" \
		--end return:kernel_clone -e task-clock -- true
	usual -x, -e task-clock -- "$APP" pass 1 >out
	has out '^task-clock,1,'
}

run_tests the_module_unloads_under_a_thread_that_it_measured \
	status_says_whether_regions_can_be_defined lockdown_forbids_only_kernel_triggers
