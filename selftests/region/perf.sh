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

# The next three show what the manual says of perf's own sums.
intervals_print_the_change_of_a_maximum() {
	define begin finish
	perf stat -I 200 -x';' -o counts -e "$TICKS,region_max/id=1/" \
		sh -c "'$APP' pass 5; sleep 0.5; '$APP' pass 8"
	equal changes "$(awk -F';' '/region/ && $2 + 0 { print $2 }' counts | xargs)" "5 3"
}

attaching_adds_the_maxima_of_threads_unless_they_are_kept_apart() {
	define begin finish
	for option in --no-big-num:12 --per-thread:"5 7"; do
		rm -f waiting
		"$APP" waiter 7 await 10 pass 5 release 0 &
		await test -e waiting
		perf stat -p $! "${option%:*}" -x';' -o counts -e "$TICKS,region_max/id=1/" \
			sh -c "kill -USR1 $!; while [ -e /proc/$!/exe ]; do sleep 0.02; done"
		wait
		equal maxima "$(grep region counts | grep -oE '(^|;)[0-9]+;;' | tr -d ';' | sort | xargs)" \
			"${option#*:}"
	done
}

repeats_print_the_mean_of_the_maxima() {
	define begin finish
	perf stat -r 2 -x';' -o counts -e "$TICKS,region_max/id=1/" \
		sh -c "if mkdir ran 2>/dev/null; then '$APP' pass 4; else '$APP' pass 10; fi"
	if is_old_perf; then
		equal "the last run's" "$(region_counts)" 10
	else
		equal mean "$(region_counts)" 7
	fi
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

set -- stat_gives_five_statistics_over_threads_and_children script_shows_the_outlier_and_its_time \
	intervals_print_the_change_of_a_maximum repeats_print_the_mean_of_the_maxima \
	attaching_adds_the_maxima_of_threads_unless_they_are_kept_apart
[ "$(uname -m)" != aarch64 ] ||
	set -- "$@" stat_reads_a_hardware_source_with_or_without_braces record_takes_a_hardware_source
run_tests "$@"
