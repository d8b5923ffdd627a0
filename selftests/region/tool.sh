#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu region.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/common.sh"

LIBC=$(LD_TRACE_LOADED_OBJECTS=1 "$APP" | awk '$1 == "libc.so.6" { print $3 }')

SIGUSR1=10

no_region_is_left() {
	equal "what is left" "$(ls $REGIONS)" ""
}

# between START END ARG...: prints the statistics of ticks.
between() {
	start=$1 end=$2
	shift 2
	extpmu region --start "$start" --end "$end" -x, -e $TICKS "$@" | cut -d, -f2-
}

# The tool first waits once its events are enabled.
is_measuring() {
	grep -qs poll "/proc/$1/wchan"
}

each_event_gets_a_line() {
	usual -x, -e $TICKS,alignment-faults -e Task-Clock:u -- \
		"$APP" pass 5 thread 9 child 2 migrate 4 >out 2>errors
	equal lines "$(head -n 2 out | xargs)" "$TICKS,4,4,2,9,20 alignment-faults,4,0,0,0,0"
	has out '^Task-Clock:u,4(,[1-9][0-9]*){4}$'
	equal warnings "$(cat errors)" ""
	no_region_is_left
}

the_report_has_a_histogram() {
	usual -e $TICKS -- "$APP" pass 3 pass 3 thread 3 child 1000 pass 4 >out
	equal statistics "$(sed -n 2,6p out | xargs)" "passes 5 new 4 min 3 max 1000 total 1013"
	equal percentiles "$(sed -n 7,9p out | xargs)" "median 3 p90 1000 p99 1000"
	has out '^ +3 \.\. [0-9]+ +4 #{32}$'
	has out ' \.\. 1000 +1 #{8}$'
	equal "the passes in it" "$(awk '$2 == ".." { sum += $4 } END { print sum }' out)" 5
}

# member NAME: its value in the JSON.
member() {
	sed -nE "s/.*\"$1\": ?(\"[^\"]*\"|[^,}]*).*/\1/p" out
}

json_has_every_figure() {
	usual --json -e $TICKS -- "$APP" pass 3 pass 9 pass 4 unfinished 1 >out 2>errors
	for pair in event=\"$TICKS\" new=4 min=3 median=4 p90=9 p99=9 max=9 total=16 cut_short=1 \
		    dropped=0 withheld=null covers=null; do
		equal "${pair%%=*}" "$(member "${pair%%=*}")" "${pair#*=}"
	done
}

wall_time_includes_sleep() {
	usual -x, -e Wall-Time,task-clock -- "$APP" sleep 30 sleep 10 >out
	within "the short pass" "$(item wall-time 4)" 10150000 150000
	within "the long pass" "$(item wall-time 5)" 30150000 150000
	[ "$(item task-clock 6)" -lt 1000000 ]
}

code_is_found_by_symbol_or_address() {
	cp "$APP" 'my: app'
	equal "an odd name" "$(between 'EXEC:my: app:recurse' 'return:./my: app:recurse' \
		-- './my: app' recurse 3)" 1,6,6,6,6
	equal "a fixed program" "$(between "exec:$APP-fixed:begin+0" "exec:$APP-fixed:finish" \
		-- "$APP-fixed" pass 3)" 1,3,3,3,3
	equal "a stripped one" "$(between "exec:$APP-stripped:$(offset_of begin)" \
		"exec:$APP-stripped:$(offset_of finish)" -- "$APP-stripped" pass 3)" 1,3,3,3,3
	equal "a library" "$(between "exec:$LIBC:getppid" "return:$LIBC:getppid" \
		-- "$APP" pass 3)" 3,1,1,1,3
	equal "the kernel" "$(between exec:kernel_clone return:kernel_clone \
		-- "$APP" child 1 thread 1)" 2,0,0,0,0
}

pid_merges_threads() {
	"$APP" pass 50 waiter 9 await $SIGUSR1 pass 5 thread 2 release 0 &
	app=$!
	await test -e waiting
	extpmu region --start "exec:$APP:begin" --end "exec:$APP:finish" -x, -e $TICKS \
		--pid $app >out &
	await is_measuring $!
	kill -USR1 $app
	wait $!
	equal statistics "$(cat out)" $TICKS,3,9,2,9,16
	no_region_is_left
}

# on_crowd COMMAND...: runs that with a limit of 256 descriptors, and the tool as its arguments.
on_crowd() {
	# shellcheck disable=SC3045 # busybox has it
	(ulimit -n 256 && "$@" extpmu region --start "exec:$APP:begin" --end "exec:$APP:finish" \
		-x, -e wall-time,page-faults --pid "$app" -- sh -c "kill -USR1 $app; exec sleep 600")
}

# Some of the threads appear while the tool attaches.
four_hundred_threads_count_or_the_limit_is_named() {
	"$APP" crowd 360 breed 40 await $SIGUSR1 release 0 &
	app=$!
	await test -e waiting
	fails_with "362 threads need [0-9]+ file descriptors.* 'ulimit -n [0-9]+'" \
		on_crowd "$TESTS/region/without-resource"
	touch attaching
	on_crowd env >out
	equal passes "$(cut -d, -f2 out | xargs)" "400 400"
	no_region_is_left
}

# The kernel follows at most 512 calls to their return.
missed_kprobes_withhold_the_figures() {
	extpmu region --start exec:do_futex --end return:do_futex -x, -e wall-time -- \
		"$APP" crowd 530 sleep 20 release 0 >out 2>&1
	has out '^wall-time(,<not counted>){5}$'
	has out 'a trigger may have been missed [0-9]+ times'
}

# stop_with SIGNAL: in the foreground, as a command in the background ignores SIGINT.
stop_with() {
	usual -x, -e $TICKS -- \
		sh -c "'$APP' pass 3; kill -$1 \$PPID; exec '$APP' await $SIGUSR1" >out
}

a_signal_gives_the_results_and_cleans_up() {
	for signal in INT TERM HUP; do
		stop_with $signal
		equal statistics "$(cat out)" $TICKS,1,3,3,3,3
		no_region_is_left
	done
}

the_next_run_cleans_up_after_sigkill() {
	stop_with KILL || true
	[ -n "$(ls $REGIONS)" ]
	usual -e $TICKS -- "$APP" pass 1 >out
	no_region_is_left
}

omissions_and_the_status_are_reported() {
	status=0
	usual -x, -e $TICKS -- "$APP" pass 3 unfinished 9 exit 7 >out 2>&1 || status=$?
	equal status $status 7
	has out "^$TICKS,1,3,3,3,3"
	has out '1 passes were started but not ended'
	usual -e $TICKS -- true >out 2>&1
	has out 'the start never fired'
}

# refuses PATTERN START ARG...
refuses() {
	cause=$1 start=$2
	shift 2
	fails_with "$cause" extpmu region --start "$start" --end "exec:$APP:finish" "$@" \
		-e $TICKS -- touch ran
	[ ! -e ran ]
	no_region_is_left
}

bad_input_is_refused_before_the_command_runs() {
	refuses "not 'jump'" "jump:$APP:begin"
	refuses 'takes KIND:FILE:SYMBOL' exec:./app
	refuses 'cannot open nowhere' exec:nowhere:begin
	refuses 'not an ELF' "exec:$TESTS/region/tool.sh:begin"
	refuses "no symbol 'start_here'" "exec:$APP:start_here"
	refuses 'is stripped' "exec:$APP-stripped:begin"
	refuses 'is data' "exec:$APP:flag"
	refuses 'not in the code' "exec:$APP:0x7000000"
	refuses 'return takes a function' "return:$APP:pass+4"
	refuses 'chooses an implementation' "exec:$LIBC:memcpy"
	refuses 'no such symbol' exec:no_such_function
	refuses 'needs a read, write or access' "exec:$APP:begin" --start-data 1
	refuses "no event 'instrucions'" "exec:$APP:begin" -e instrucions
	refuses 'modifiers' "exec:$APP:begin" -e task-clock:z
	refuses 'takes no modifier' "exec:$APP:begin" -e wall-time:u
	refuses 'either --json or -x' "exec:$APP:begin" --json -x,
	refuses 'names no process' "exec:$APP:begin" --pid 999999
	refuses 'the items are' "exec:$APP:begin" --item Cycles
	for item in NoInterruptCycle DisableInterruptCycle FlashRomDataRequest; do
		refuses "$item has no equivalent: ." "exec:$APP:begin" --item $item
	done
	fails_with 'cannot run nowhere' usual -e $TICKS -- nowhere
	no_region_is_left
}

# on_spin ARG...
on_spin() {
	extpmu region --start "exec:$APP:spin" --end "exec:$APP:spin_end" -x, "$@"
}

hardware_events_are_exact_by_any_name() {
	pmu=$(basename /sys/bus/event_source/devices/armv8_*)
	on_spin -e "instructions:u,r08:u,INST_RETIRED:u,$pmu/event=8/u" -- \
		"$APP" spin 100 spin 5000 spin 1000 >out
	equal statistics "$(cut -d, -f2- out | uniq -c | xargs)" "4 3,2001,201,10001,12203"
	equal default "$(on_spin -- "$APP" spin 100)" AllFetchCall,1,201,201,201,201
}

# item NAME FIELD
item() {
	grep -i "^$1," out | cut -d, -f"$2"
}

items_are_counted_from_what_runs() {
	on_spin --item allfetchcall,AllFetchBranch --item ClockCycle -- "$APP" spin 1000 >out
	equal instructions "$(item AllFetchCall 6)" 2001
	within branches "$(item AllFetchBranch 6)" 1000 1
	[ "$(item ClockCycle 6)" -ge 2001 ]

	# Several timer interrupts fall in the long pass, and must not show as synchronous.
	on_spin --item FetchEILevelInterrupt,FetchFELevelInterrupt,AllInstructionAsyncException \
		-- "$APP" spin 20000000 >out
	[ "$(item FetchEILevelInterrupt 6)" -ge 3 ]
	equal FIQs "$(item FetchFELevelInterrupt 2-)" 1,0,0,0,0
	equal "their sum" "$(item AllInstructionAsyncException 6)" "$(item FetchEILevelInterrupt 6)"
	on_spin --item ALLInstructionSyncException -- "$APP" spin 1 spin 20000000 >out
	equal "the triggers' own exceptions" "$(item ALLInstructionSyncException 3)" 2
}

# on_injected ITEMS EVENT COUNT...
on_injected() {
	program=$TESTS/region/inject items=$1
	shift
	extpmu region --start "exec:$program:begin" --end "exec:$program:finish" -x, \
		--item "$items" -- "$program" "$@"
}

# The model has no caches, and Linux takes no FIQ.
items_are_counted_from_injected_events() {
	l1i_cache=0x14 l1i_cache_refill=0x01 exc_fiq=0x87
	on_injected CpuFetchRequest,CpuFetchRequestHit $l1i_cache 1000 $l1i_cache_refill 30 >out
	equal requests "$(item CpuFetchRequest 2-)" 1,1000,1000,1000,1000
	equal hits "$(item CpuFetchRequestHit 2-)" 1,970,970,970,970

	on_injected FetchEILevelInterrupt,FetchFELevelInterrupt,AllInstructionAsyncException \
		$exc_fiq 7 >out
	equal FIQs "$(item FetchFELevelInterrupt 6)" 7
	equal "their sum" "$(item AllInstructionAsyncException 6)" \
		$(($(item FetchEILevelInterrupt 6) + 7))
}

percentiles_are_within_half_a_percent() {
	extpmu region --start "exec:$APP:spin" --end "exec:$APP:spin_end" --json -e instructions:u \
		-- "$APP" ramp 2000 >out
	within median "$(member median)" 2001 7
	within p90 "$(member p90)" 3601 14
	within p99 "$(member p99)" 3961 15
}

passes_without_a_counter_are_reported() {
	on_spin -e r08:u,r08:u,r08:u,r08:u,r08:u,r08:u,r08:u -- "$APP" spin 20000000 >out 2>&1
	has out '1 passes were dropped'
	equal "the exact lines" "$(grep -cE '^r08:u,1(,40000001){4}$' out)" 6
	has out '^r08:u,1(,<not counted>){4}$'
}

a_neighbour_takes_no_pass() {
	perf stat -o counts -e r08:u,r08:u,r08:u,r08:u,r08:u,r08:u,r08:u extpmu region -x, \
		--start "exec:$APP:spin" --end "exec:$APP:spin_end" -- "$APP" spin 20000000 >out
	equal statistics "$(cat out)" AllFetchCall,1,40000001,40000001,40000001,40000001
}

data_is_found_wherever_it_is_loaded() {
	for app in "$APP" "$APP-fixed"; do
		equal "$app" "$(between "write:$app:flag" "write:$app:flag/4" --start-data 0x1 \
			--end-data -2 -- "$app" flagged 4 flagged 6)" 2,6,4,6,10
	done
	equal "in a library" "$(between "write:$APP.so:flag" "write:$APP.so:flag" --start-data 7 \
		--end-data -2 -- env "LD_LIBRARY_PATH=$TESTS/region" "$APP-shared" flagged 4)" \
		1,1,1,1,1

	"$APP" await $SIGUSR1 flagged 5 &
	await test -e waiting
	equal "with --pid" "$(between "write:$APP:flag" "write:$APP:flag" --start-data 1 \
		--end-data -2 --pid $! -- sh -c "kill -USR1 $!; exec sleep 600")" 1,5,5,5,5

	fails_with 'without itself loading' extpmu region --start "write:$APP:flag" \
		--end "exec:$APP:finish" -e $TICKS -- true
	no_region_is_left
}

what_x86_lacks_is_refused() {
	refuses 'only on Arm' "exec:$APP:begin" --item CpuFetchRequest
	refuses 'cannot count L1-icache-loads' "exec:$APP:begin" -e L1-icache-loads
}

clear_regions
set -- each_event_gets_a_line the_report_has_a_histogram code_is_found_by_symbol_or_address \
	pid_merges_threads a_signal_gives_the_results_and_cleans_up \
	the_next_run_cleans_up_after_sigkill omissions_and_the_status_are_reported \
	bad_input_is_refused_before_the_command_runs json_has_every_figure wall_time_includes_sleep \
	data_is_found_wherever_it_is_loaded
if [ "$(uname -m)" = aarch64 ]; then
	[ -z "$EXTPMU_EMULATED" ] || set -- "$@" items_are_counted_from_injected_events
	run_tests "$@" hardware_events_are_exact_by_any_name items_are_counted_from_what_runs \
		passes_without_a_counter_are_reported a_neighbour_takes_no_pass \
		percentiles_are_within_half_a_percent four_hundred_threads_count_or_the_limit_is_named \
		missed_kprobes_withhold_the_figures
else
	run_tests "$@" what_x86_lacks_is_refused
fi
