#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The same costs as cost.c measures, but of whole commands.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/common.sh"

PASSES=10000

# measure NAME COMMAND...: sets cost. Under -icount, a nanosecond is an instruction.
measure() {
	name=$1
	shift
	"$@" "$APP" cpu 0 timed $PASSES >out
	cost=$(sed -n 's/ ns a pass$//p' out)
	echo "$name: $cost instructions a pass"
	[ "$cost" -gt 0 ]
}

# The bounds are 5% above the ratios in Documentation/region.rst.
a_pass_costs_less_than_with_perf_record() {
	define begin finish
	for symbol in begin finish; do
		echo "p:app/$symbol $APP:$(offset_of $symbol)"
	done >/sys/kernel/tracing/uprobe_events

	measure "perf stat, two bare uprobes" perf stat -x, -o counts -e app:begin,app:finish
	has counts "^$PASSES,,app:begin,"
	has counts "^$PASSES,,app:finish,"
	bare=$cost
	measure "perf stat, region_max" perf stat -x, -o counts -e instructions:u,region_max/id=1/
	has counts '^[1-9][0-9]*,,region_max'
	[ $((100 * cost)) -le $((94 * bare)) ]
	measure "extpmu region" usual -x, -e instructions:u --
	has out "^instructions:u,$PASSES,[1-9]"
	[ $((100 * cost)) -le $((174 * bare)) ]
	ours=$cost
	measure "perf record, two uprobes with a group read" perf record -q -N -B --no-bpf-event \
		--per-thread -e '{app:begin,instructions:u}:S' -e '{app:finish,instructions:u}:S'
	equal "its ends" "$(perf script -F event | grep -c app:finish)" $PASSES
	[ "$ours" -lt "$cost" ]
	echo "its recording: $(($(wc -c <perf.data) / PASSES)) bytes a pass"
}

# Both runs go right round the buffer of samples.
the_tool_s_memory_does_not_grow() {
	for passes in 50000 150000; do
		command time -o kb.$passes -f %M extpmu region --start "exec:$APP:begin" \
			--end "exec:$APP:finish" -x, -- "$APP" cpu 0 timed $passes >out 2>&1
		has out "^AllFetchCall,$passes,"
		lacks out 'too fast'
	done
	within "peak kB with three times the passes" "$(cat kb.150000)" "$(cat kb.50000)" 256
}

run_tests a_pass_costs_less_than_with_perf_record the_tool_s_memory_does_not_grow
