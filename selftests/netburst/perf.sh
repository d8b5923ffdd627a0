#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The manual's commands, with stock perf. loop.h has the counts of one turn.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# count_of LINE: from perf stat's output in the file counts.
count_of() {
	grep ';' counts | sed -n "$1s/;.*//p"
}

# loop_stat OPTION...: the tolerances below allow for the program's start.
loop_stat() {
	perf stat -x ';' -o counts "$@" netburst-loop 200000
}

perf_stat_takes_each_spelling() {
	loop_stat -e netburst/branch_retired,umask=0x3/u,retired_branch_type.call:u \
		-e netburst/INSTR_RETIRED/u
	within "branches not taken" "$(count_of 1)" 1000000 50000
	within calls "$(count_of 2)" 400000 5000
	within instructions "$(count_of 3)" 3400000 300000
}

perf_stat_counts_a_group_system_wide() {
	loop_stat -a -e '{netburst/branch_retired/,netburst/retired_branch_type.return/}:u'
	within "branches taken" "$(count_of 1)" 1400000 70000
	within returns "$(count_of 2)" 400000 20000
	lacks counts '<not'
}

perf_stat_scales_events_that_take_turns() {
	perf stat -x ';' -o counts -e branch_retired.mmtp:u,branch_retired.mmnp:u \
		netburst-loop 4000000
	within "branches taken" "$(count_of 1)" 28000000 840000
	within "branches not taken" "$(count_of 2)" 20000000 600000
	lacks counts ';100.00;'
}

perf_report_names_the_loop() {
	perf record -q -o data -e netburst/branch_retired/u netburst-loop 2000000
	perf report -i data --stdio -F overhead,symbol >profile
	has profile "of event 'netburst/branch_retired/u'"
	within "the loop's share" "$(awk '$3 == "known_loop" { print $1 + 0 }' profile)" 100 5
}

perf_stat_keeps_the_tagger_in_the_group() {
	loop_stat -e '{netburst/uop_type.tagloads/,netburst/front_end_event/}'
	has counts '^[0-9]+;;netburst/front_end_event/'
}

the_module_unloads_only_when_no_event_needs_its_repairs() {
	for event in netburst/branch_retired/ instructions; do
		perf stat -o counts -e $event sh -c '! rmmod extpmu_netburst' 2>errors
		[ -e /sys/bus/event_source/devices/netburst ]
	done
	rmmod extpmu_netburst
	[ ! -e /sys/bus/event_source/devices/netburst ]
	insmod /lib/modules/extpmu_netburst.ko || modprobe extpmu_netburst
	loop_stat -e netburst/retired_branch_type.call/u
	within calls "$(count_of 1)" 400000 5000
}

status_says_that_it_is_ready() {
	extpmu status >out
	has out '^netburst: ready'
}

run_tests status_says_that_it_is_ready perf_stat_takes_each_spelling \
	perf_stat_counts_a_group_system_wide \
	perf_stat_scales_events_that_take_turns perf_report_names_the_loop \
	perf_stat_keeps_the_tagger_in_the_group \
	the_module_unloads_only_when_no_event_needs_its_repairs
