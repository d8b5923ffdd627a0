#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What stock perf makes of every PMU of ours in this guest.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/../region/common.sh"

cd /sys/bus/event_source/devices || exit
DEVICES=$PWD
PMUS=$(our_pmus)

# events_of PMU
events_of() {
	for file in "$DEVICES/$1"/events/*; do
		case $file in
		*.unit | *.scale) ;;
		*) [ ! -e "$file" ] || echo "${file##*/}" ;;
		esac
	done
}

there_are_pmus_with_events() {
	[ -n "$PMUS" ]
	for pmu in $PMUS; do
		[ -n "$(events_of "$pmu")" ] || fail "$pmu has no events"
	done
}

perf_list_shows_every_event_and_term() {
	# Without -v, perf lists only the first of a numbered family.
	perf list -v --details >wrapped
	# It breaks a long list of terms after a comma.
	awk '{ printf "%s%s", $0, /,$/ ? "" : "\n" }' wrapped >listing
	for pmu in $PMUS; do
		family="${pmu%_[0-9]*}(_[0-9]+)?"
		for event in $(events_of "$pmu"); do
			has listing "$family/$event/"
		done
		# Debian 12's perf lists no terms.
		! perf --version | grep -q ' 6[.]1[.]' || continue
		for term in "$DEVICES/$pmu"/format/*; do
			has listing "$family/.*\<${term##*/}\>"
		done
	done
}

# Each event by name, and the first again with each term spelled out.
perf_stat_opens_every_event_and_term() {
	for pmu in $PMUS; do
		events_of "$pmu" | sed "s|.*|$pmu/&/|"
		for first in $(events_of "$pmu" | head -n 1); do
			echo "$pmu/$(cat "$DEVICES/$pmu/events/$first")/"
			for term in "$DEVICES/$pmu"/format/*; do
				echo "$pmu/$first,${term##*/}=0/"
			done
		done
	done >events
	: >counts
	# front_end_event needs uop_type in its group.
	system_wide=$(sed '/^region/d; s|.*front_end_event.*|{netburst/uop_type,name=tagger/,&}|' \
		events | paste -sd,)
	[ -z "$system_wide" ] || perf stat -a -x ';' -o counts -e "$system_wide" true

	# A region event needs a region, a task and a source before it.
	regional=$(sed -n '/^region/ { s/,id=0//; s|/$|,id=1/|; p }' events | paste -sd,)
	if [ -n "$regional" ]; then
		define begin finish
		perf stat -x ';' -e "task-clock,$regional" true 2>&1 | grep -v task-clock >>counts
	fi
	lacks counts 'not supported'
	equal "the number of counts" "$(grep ';' counts | grep -vc ';tagger;')" "$(grep -c . events)"
}

other_perf_commands_are_unchanged() {
	perf stat -o counts true
	has counts task-clock
	lacks counts 'a53_|mvp_|region|netburst'
}

run_tests there_are_pmus_with_events perf_list_shows_every_event_and_term \
	perf_stat_opens_every_event_and_term other_perf_commands_are_unchanged
