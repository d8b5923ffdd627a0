#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Stock perf on a region that was defined by hand.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/common.sh"

FIVE=region_passes/id=1/,region_new/id=1/,region_min/id=1/,region_max/id=1/,region_total/id=1/

region_counts() {
	awk -F';' '/region/ { print $1 }' counts | xargs
}

stat_gives_five_statistics_over_threads_and_children() {
	define begin finish
	perf stat -x';' -o counts -e "{$TICKS,$FIVE}" "$APP" pass 5 thread 9 child 2 thread 4
	equal statistics "$(region_counts)" "4 4 2 9 20"
}

script_shows_the_outlier_and_its_time() {
	define begin finish
	perf record -q -N -B --no-bpf-event -e "$TICKS,region/id=1/" \
		"$APP" pass 3 thread 4 migrate 90 child 5
	perf script -F time,period,event,ip,sym | grep region >passes
	equal counts "$(awk '{ print $2 }' passes | xargs)" "3 4 90 5"
	has passes '^ *[0-9]+\.[0-9]+: +90 +region/id=1/: +[0-9a-f]+ finish$'
}

stat_reads_a_hardware_source_with_or_without_braces() {
	define spin spin_end
	perf stat -x';' -o counts \
		-e "instructions:u,$FIVE" -e '{instructions:u,region/id=1,mode=4/}' \
		-e '{r08,r08}:u,region_max/id=1,plus=1/' \
		"$APP" spin 100 spin 5000 spin 1000
	equal statistics "$(region_counts)" "3 2001 201 10001 12203 10001 20002"
}

# With --per-thread, because one of this board's CPUs has no counters for Linux.
record_takes_a_hardware_source() {
	define spin spin_end
	perf record -q -N -B --no-bpf-event --per-thread -e instructions/period=0/u,region/id=1/ \
		"$APP" spin 100 spin 5000
	equal counts "$(perf script -F period | xargs)" "201 10001"
}

set -- stat_gives_five_statistics_over_threads_and_children script_shows_the_outlier_and_its_time
[ "$(uname -m)" != aarch64 ] ||
	set -- "$@" stat_reads_a_hardware_source_with_or_without_braces record_takes_a_hardware_source
run_tests "$@"
