#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Documentation/ABI describes every file that our modules show.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

REGIONS=/sys/kernel/config/extpmu-region

our_files() {
	cd /sys/bus/event_source/devices || exit
	for pmu in $(our_pmus); do
		find "$PWD/$pmu/" -type f
	done | grep -vE '/(type|uevent|perf_event_mux_interval_ms|power/.*)$'
	ls -d /sys/module/extpmu_*/parameters/* 2>/dev/null || true
	if [ -e $REGIONS ]; then
		mkdir $REGIONS/abi
		find $REGIONS/abi -type f
		rmdir $REGIONS/abi
	fi
}

every_file_has_an_entry() {
	sed -E 's/<[a-z]+>/[^\/]+/g; s/\{(.*),(.*)\}/(\1|\2)/' "$TESTS/pmu/abi-entries" >patterns
	# The entries for an A53 stand for every kind of core.
	(our_files) | sed -E 's/a[0-9]{2}_pmu_/a53_pmu_/' >files
	has files /format/
	# Unlike 1, a status of 2 means that a pattern is broken.
	grep -vxEf patterns files >undescribed || [ $? = 1 ]
	equal "what has none" "$(cat undescribed)" ""
}

run_tests every_file_has_an_entry
