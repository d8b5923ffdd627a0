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

# in_intervals EVENTS NAME: what perf stat -I shows for one event, without repeats.
in_intervals() {
	perf stat -I 100 -x';' -o counts -e "$1" sh -c "'$APP' pass 5 pass 6; sleep 0.2; '$APP' pass 2"
	grep "$2" counts | cut -d';' -f2 | uniq | xargs
}

intervals_show_no_difference_of_two_extremes() {
	define begin finish
	equal minimum "$(in_intervals "$TICKS,$FIVE" region_min)" "5 <not counted>"
	equal latest "$(grep region_new counts | cut -d';' -f2 | uniq | xargs)" "6 <not counted>"
	equal totals "$(awk -F';' '/region_total/ && $2 + 0 { print $2 }' counts | xargs)" "11 2"
	equal "in a group" "$(in_intervals "{$TICKS,region/id=1,mode=3/}" region)" "5 <not counted>"
}

# perf takes its summary from the last reading, of which the intervals are the differences. So if
# each interval showed its own maximum, this would be their sum.
the_summary_of_intervals_has_the_extremes_of_the_whole_run() {
	define begin finish
	perf stat -I 100 --summary -x';' -o counts -e "$TICKS,$FIVE" \
		sh -c "'$APP' pass 5 pass 6; sleep 0.2; '$APP' pass 9 pass 2; sleep 0.2; '$APP' pass 3"
	equal statistics "$(awk -F';' '/summary.*region/ { print $2 }' counts | xargs)" "5 3 2 9 25"
}

# attached ARG...: perf stat on two threads. The first makes a pass of 5, the second one of 7.
attached() {
	rm -f waiting
	"$APP" waiter 7 await 10 pass 5 release 0 &
	await test -e waiting
	perf stat -p $! -x';' -o counts "$@" \
		sh -c "kill -USR1 $!; while [ -e /proc/$!/exe ]; do sleep 0.02; done"
	wait
}

thread_counts() {
	awk -F';' '/region/ { print $2 }' counts | sort | xargs
}

attaching_gives_the_extremes_of_the_whole_process() {
	define begin finish
	attached -e "$TICKS,$FIVE" -e "{$TICKS,$FIVE}"
	equal statistics "$(region_counts)" "2 7 5 7 12 2 7 5 7 12"
	equal "the time counted" "$(awk -F';' '/region/ { print $5 }' counts | uniq)" 100.00
}

each_thread_shows_its_own_extreme_or_none() {
	define begin finish
	attached --per-thread -e "$TICKS,region_max/id=1/"
	equal maxima "$(thread_counts)" "7 <not counted>"
	attached --per-thread -e "$TICKS,region_max/id=1,per_thread=1/"
	equal "with per_thread" "$(thread_counts)" "5 7"
}

# Neither guest counts ref-cycles. The second fails in another way: that PMU has no such event.
no_other_event_stands_in_for_a_source_that_failed() {
	define begin finish
	for failing in node-prefetches:u tracepoint/config=65000/; do
		perf stat -x';' -o counts -e "$TICKS,region_max/id=1/,$failing,region_min/id=1/" \
			-e "region_total/id=1/,$TICKS,region_new/id=1/" "$APP" pass 5 2>errors
		has counts "^<not supported>;;${failing%:u}"
		equal "after $failing" "$(region_counts)" "5 <not supported> <not supported> 5"
	done
	dmesg >log
	has log 'would be its source, seems to have failed'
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

the_source_keeps_its_counter_while_others_take_turns() {
	define spin spin_end
	perf stat -x';' -o counts -e "instructions:u,$FIVE,r08:u,r08:u,r08:u,r08:u,r08:u,r08:u,r08:u" \
		"$APP" spin 100 spin 20000000
	equal statistics "$(region_counts)" "2 40000001 201 40000001 40000202"
	has counts ';r08:u;[0-9]+;[0-9]{2}\.'
}

# perf stat opens it after the region's events, although it stands before them.
no_event_stands_in_for_that_of_a_watched_core() {
	define spin spin_end
	perf stat -x';' -o counts -e instructions:u,a53_pmu_3/a53_inst_retired/,region_max/id=1/ \
		"$APP" spin 100 2>errors
	has counts '^<not (counted|supported)>;;region_max'
}

# Linux has no counters on this board's CPU 2.
a_figure_that_lacks_a_pass_is_not_counted() {
	define spin spin_end
	perf stat -x';' -o counts -e "instructions:u,$FIVE,region_dropped/id=1/" \
		sh -c "'$APP' spin 100; '$APP' cpu 2 spin 5000; '$APP' spin 200" 2>errors
	equal statistics "$(awk -F';' '/region/ { print $1 }' counts | uniq -c | xargs)" \
		"5 <not counted> 1 1"
}

# With --per-thread, because one of this board's CPUs has no counters for Linux.
record_takes_a_hardware_source() {
	define spin spin_end
	perf record -q -N -B --no-bpf-event --per-thread -e instructions/period=0/u,region/id=1/ \
		"$APP" spin 100 spin 5000
	equal counts "$(perf script -F period | xargs)" "201 10001"
}

set -- stat_gives_five_statistics_over_threads_and_children script_shows_the_outlier_and_its_time \
	intervals_show_no_difference_of_two_extremes repeats_print_the_mean_of_the_maxima \
	attaching_gives_the_extremes_of_the_whole_process each_thread_shows_its_own_extreme_or_none \
	the_summary_of_intervals_has_the_extremes_of_the_whole_run \
	no_other_event_stands_in_for_a_source_that_failed
if [ "$(uname -m)" = aarch64 ]; then
	[ -z "$EXTPMU_EMULATED" ] || set -- "$@" a_figure_that_lacks_a_pass_is_not_counted \
		no_event_stands_in_for_that_of_a_watched_core
	set -- "$@" stat_reads_a_hardware_source_with_or_without_braces \
		the_source_keeps_its_counter_while_others_take_turns record_takes_a_hardware_source
fi
run_tests "$@"
