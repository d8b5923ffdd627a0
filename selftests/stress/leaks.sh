#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# On the debug kernel with kmemleak=on, after everything else.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

KMEMLEAK=/sys/kernel/debug/kmemleak

unloading_leaves_no_memory_behind() {
	[ -e $KMEMLEAK ] || mount -t debugfs debug /sys/kernel/debug
	rmdir /sys/kernel/config/extpmu-region/* 2>/dev/null || true
	sleep 1
	rmmod extpmu_a53 extpmu_mvp extpmu_region extpmu_core
	# kmemleak reports only what is 5 s old, and unchanged between two scans.
	sleep 5
	echo scan >$KMEMLEAK
	echo scan >$KMEMLEAK
	# Linux's devm_regmap_init_mmio() loses its own context when it fails.
	awk '/^unreferenced/ { n++ } { leak[n] = leak[n] $0 "\n" }
		END { for (n in leak) if (leak[n] !~ /regmap_mmio_gen_context/) print leak[n] }' \
		$KMEMLEAK >leaks
	equal "kmemleak's report" "$(head -n 60 leaks)" ""
}

lockdep_is_still_watching() {
	has /proc/lockdep_stats 'debug_locks: +1'
}

run_tests unloading_leaves_no_memory_behind lockdep_is_still_watching
