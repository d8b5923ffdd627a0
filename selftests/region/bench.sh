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
	[ $((100 * cost)) -le $((95 * bare)) ]
	ours=$cost
	measure "extpmu region, wall time" usual -x, -e wall-time --
	has out "^wall-time,$PASSES,[1-9]"
	[ $((100 * cost)) -le $((85 * bare)) ]
	measure "perf record, two uprobes with a group read" perf record -q -N -B --no-bpf-event \
		--per-thread -e '{app:begin,instructions:u}:S' -e '{app:finish,instructions:u}:S'
	equal "its ends" "$(perf script -F event | grep -c app:finish)" $PASSES
	[ "$ours" -lt "$cost" ]
	echo "its recording: $(($(wc -c <perf.data) / PASSES)) bytes a pass"
}

# The bare probes are on the function's first instruction and on its last, the return.
a_function_costs_little_more_than_its_two_probes() {
	entry=$(offset_of pass)
	size=0x$(objdump -t "$APP" | awk '$NF == "pass" { print $(NF - 1) }')
	printf 'p:app/entry %s:%d\np:app/exit %s:%d\n' "$APP" $((entry)) "$APP" $((entry + size - 4)) \
		>/sys/kernel/tracing/uprobe_events

	measure "perf stat, two bare uprobes" perf stat -x, -o counts -e app:entry,app:exit
	has counts "^$PASSES,,app:exit,"
	bare=$cost
	for event in wall-time instructions:u; do
		measure "extpmu region --func, $event" extpmu region --func pass -x, -e $event --
		has out "^$event,$PASSES,[1-9]"
		[ $((100 * cost)) -le $((115 * bare)) ]
	done
}

the_tool_s_memory_does_not_grow() {
	for passes in 50000 150000; do
		command time -o kb.$passes -f %M extpmu region --func pass -x, -- \
			"$APP" cpu 0 timed $passes >out 2>&1
		has out "^wall-time,$passes,"
	done
	within "peak kB with three times the passes" "$(cat kb.150000)" "$(cat kb.50000)" 256
}

run_tests a_pass_costs_less_than_with_perf_record \
	a_function_costs_little_more_than_its_two_probes the_tool_s_memory_does_not_grow
