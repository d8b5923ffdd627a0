#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu region --func, on the programs in languages/. Their sources give the ticks of each call.

# shellcheck source=selftests/region/common.sh
. "$(dirname "$0")/common.sh"

PROGRAMS=$TESTS/../languages
CALLS=$PROGRAMS/calls
LIBC=$(LD_TRACE_LOADED_OBJECTS=1 "$CALLS" | awk '$1 == "libc.so.6" { print $3 }')

# measure EVENT PROGRAM FUNCTION...: the program must print what it does by itself.
measure() {
	event=$1 program=$2
	shift 2
	for function; do
		set -- "$@" --func "$function"
		shift
	done
	"$program" >alone 2>&1
	has alone '^sum -?[0-9]+$'
	# shellcheck disable=SC2016 # the inner shell expands it
	extpmu region "$@" -x';' -e "$event" -- sh -c 'exec "$0" >measured 2>&1' "$program" \
		>out 2>warnings || fail "$(cat warnings measured)"
	equal "its output" "$(cat measured)" "$(cat alone)"
}

# measure_in EVENT PROGRAM NAME...: the shell is the command, so each name needs its file.
measure_in() {
	event=$1 program=$2
	shift 2
	for name; do
		set -- "$@" "$program:$name"
		shift
	done
	measure "$event" "$program" "$@"
}

# gave NAME PASSES,NEW,MIN,MAX,TOTAL [CUT_SHORT]: the figures may be a leading part.
gave() {
	figures=$(grep -F ":$1:$event;" out | cut -d';' -f2- | tr ';' ,)
	case $figures in
	"$2" | "$2",*) ;;
	*) fail "$1 gave '$figures', not '$2': $(cat warnings)" ;;
	esac
	equal "the calls of $1 that were cut short" \
		"$(grep -F ":$1:$event: " warnings | sed -n 's/.* \([0-9]*\) passes were started.*/\1/p')" \
		"${3:-}"
}

# address_of NAME: as nm prints it.
address_of() {
	awk -v name="$1" '$3 == name { print $1 }' "$PROGRAMS/calls.nm"
}

a_pass_lasts_until_control_is_back_in_the_caller() {
	measure_in $TICKS "$CALLS" has_cold_part tail_direct tail_indirect has_switch ping \
		first_state tail_library untyped has_data loops_at_entry example.org/calc.Add
	gave has_cold_part 3,1,1,13,15
	gave tail_direct 3,4,2,4,9
	gave tail_indirect 3,4,2,4,9
	gave has_switch 6,6,1,6,21
	gave ping 3,7,3,7,15
	gave first_state 3,7,3,7,15
	gave tail_library 8,1,1,1,8
	gave untyped 1,2,2,2,2
	gave has_data 1,0,0,0,0
	gave loops_at_entry 1,0,0,0,0
	gave example.org/calc.Add 1,2,2,2,2
}

longjmp_recursion_and_other_stacks_cost_no_other_call() {
	measure_in $TICKS "$CALLS" parse parse_last recursive even through_libc catches_itself \
		suspends parse_by_jump
	gave parse 8,1,1,1,8 2
	gave parse_last 3,1,1,1,3 1
	gave parse_by_jump 2,1,1,1,2 2
	gave recursive 2,7,5,7,12
	gave even 2,150,100,150,250
	gave through_libc 2,4,3,4,7
	gave catches_itself 2,5,5,5,10
	gave suspends 6,2,2,10,24
}

inlined_copies_and_clones_count() {
	measure_in $TICKS "$CALLS" partly_inlined always_inlined cloned cloned.constprop.0
	gave partly_inlined 8,2,1,6,22
	gave always_inlined 4,5,2,5,14
	gave cloned 2
	gave cloned.constprop.0 1,4,4,4,4
	lacks warnings covers
}

longjmp_and_recursion_cost_no_other_call_of_a_copy() {
	measure_in $TICKS "$CALLS" inlined_escape inlined_recursion
	lacks warnings covers
	gave inlined_escape 4,2,2,2,8 2
	gave inlined_recursion 2,2,2,5,7
}

the_result_says_which_calls_it_covers() {
	covers='calls of the function itself and of 0 of its 1 inlined copies, .* in ends_with_a_copy'
	extpmu region --func inlined_last --func tail_direct -e $TICKS -- "$CALLS" >out
	has out "^inlined_last +$TICKS +1 +2 .* $covers\$"
	has out "^tail_direct +$TICKS +3 +2 .* all calls\$"
	extpmu region --func inlined_last --json -- "$CALLS" >out
	has out '"passes": *1,'
	has out "\"covers\": *\"$covers\""
	extpmu region --start "exec:$CALLS:partly_inlined" --end "exec:$CALLS:inlining" -e $TICKS \
		-- "$CALLS" >out
	has out 'covers calls of partly_inlined itself, and none of its 2 inlined copies'
}

a_stripped_file_is_measured_by_address_or_through_its_debug_file() {
	cold=$(address_of has_cold_part) switch=$(address_of has_switch) even=$(address_of even)
	measure_in $TICKS "$CALLS-stripped" "$cold" "0x$switch" "$even"
	gave "$cold" 3,1,1,13,15
	gave "0x$switch" 6,6,1,6,21
	gave "$even" 2,150,100,150,250
	measure_in $TICKS "$CALLS-linked" has_cold_part partly_inlined
	gave has_cold_part 3,1,1,13,15
	gave partly_inlined 8,2,1,6,22
}

the_file_is_the_measured_program_unless_named() {
	PATH=$PROGRAMS:$PATH extpmu region --func tail_direct -- calls >out
	has out '^tail_direct +wall-time \(ns\) +3 '

	version=$(objdump -T "$LIBC" | awk '$NF == "qsort" { print $(NF - 1) }')
	extpmu region --func "$LIBC:qsort@@$version" -x, -e $TICKS -- "$CALLS" >out
	has out "^$TICKS,2,3,2,3,5\$"

	"$APP" await 10 pass 3 pass 4 &
	await test -e waiting
	extpmu region --func pass -x, -e $TICKS --pid $! -- sh -c "kill -USR1 $!; exec sleep 600" >out
	equal "with --pid" "$(cat out)" $TICKS,2,4,3,4,7
}

exceptions_in_cxx_cost_only_the_calls_that_they_leave() {
	measure_in $TICKS "$PROGRAMS/throws" 'app::parse(int)' 'app::parse(char const*)' app::recover \
		_ZN3app7forwardEi 'app::Filter<int>::operator/(int)'
	gave 'app::parse(int)' 18,3,3,3,54 2
	gave 'app::parse(char const*)' 1,7,7,7,7
	gave app::recover 10,3,3,11,38
	gave _ZN3app7forwardEi 9,3,3,3,27 1
	gave 'app::Filter<int>::operator/(int)' 1,3,3,3,3
}

a_return_in_configfs_is_as_harmless() {
	APP=$PROGRAMS/throws
	define _ZN3app5parseEi _ZN3app5parseEi
	echo return >$REGIONS/test/end/kind
	"$APP" >alone
	perf stat -x, -o out -e $TICKS,region_total/id=1/,region_passes/id=1/ "$APP" >measured
	clear_regions
	equal "its output" "$(cat measured)" "$(cat alone)"
	equal "ticks and passes" "$(grep region_ out | cut -d, -f1 | xargs)" "54 18"
}

so_do_panics_in_rust() {
	measure_in $TICKS "$PROGRAMS/panics" panics::parse panics::recover
	gave panics::parse 9,3,3,3,27 1
	gave panics::recover 10,3,3,11,38
}

stacks_in_go_may_grow_and_change_threads() {
	measure_in $TICKS "$PROGRAMS/goroutines" main.step main.deep main.large 'main.(*parser).parse' \
		main.recovers main.moves
	gave main.step 1,101,101,101,101
	gave main.deep 1,100,100,100,100
	gave main.large 1,3,3,3,3
	gave 'main.(*parser).parse' 9,2,2,2,18 1
	gave main.recovers 10,2,2,10,28
	gave main.moves '1,<not counted>'

	measure_in wall-time "$PROGRAMS/goroutines-stripped" main.waits main.moves main.step
	gave main.waits 20
	gave main.moves 1
	gave main.step 1
}

# refuses PATTERN OPTION...
refuses() {
	cause=$1
	shift
	fails_with "$cause" extpmu region "$@" -e $TICKS -- "$CALLS"
	lacks refusal '^sum'
}

what_would_change_the_program_is_refused() {
	if [ "$(uname -m)" = aarch64 ]; then
		inside=6 nearest='has_data\+4 \(0x[0-9a-f]+\) and has_data\+8 ' data=16
		refuses 'between an exclusive load and its store' \
			--start "exec:$CALLS:in_an_atomic" --end "exec:$CALLS:tick"
		refuses 'is data' --start "exec:$CALLS:has_data+$data" --end "exec:$CALLS:tick"
	else
		inside=4 nearest='has_data\+0 \(0x[0-9a-f]+\) and has_data\+7 '
	fi
	refuses "inside an instruction.* $nearest" \
		--start "exec:$CALLS:tick" --end "exec:$CALLS:has_data+$inside"
	address=$((0x$(address_of has_data) + inside))
	refuses 'inside an instruction' --func "$CALLS-stripped:$address"
	refuses 'is within one' --func $address
}

a_wrong_name_is_explained() {
	refuses 'nearest names are: has_switch' --func has_swich
	refuses "takes 'qsort' from a library" --func qsort
	refuses 'cannot open nowhere' --func nowhere:tick
	refuses 'is data' --func sum
	refuses 'app::parse\(int\)' --func "$PROGRAMS/throws:app::parse"
	refuses 'give no other' --func tick --start "exec:$CALLS:tick"
}

# Each probe of the inner function is in the outer one's pass too.
instructions_are_exact_though_the_kernel_simulates_branches() {
	measure_in instructions:u "$CALLS" counted loops_at_entry counted_tail
	gave counted 1,48,48,48,48
	gave loops_at_entry 1,41,41,41,41
	gave counted_tail 1,2,2,2,2
}

# A new probe at a return address waits for the kernel's timer to tick, at least once.
the_wait_for_a_probe_is_in_no_pass() {
	measure_in wall-time "$CALLS" counted counted_tail
	gave counted 1
	[ "$(grep -F :counted: out | cut -d';' -f5)" -lt 500000 ] || fail "$(cat out)"
}

set -- a_pass_lasts_until_control_is_back_in_the_caller \
	longjmp_recursion_and_other_stacks_cost_no_other_call inlined_copies_and_clones_count \
	longjmp_and_recursion_cost_no_other_call_of_a_copy the_result_says_which_calls_it_covers \
	a_stripped_file_is_measured_by_address_or_through_its_debug_file \
	the_file_is_the_measured_program_unless_named \
	exceptions_in_cxx_cost_only_the_calls_that_they_leave so_do_panics_in_rust \
	a_return_in_configfs_is_as_harmless \
	stacks_in_go_may_grow_and_change_threads what_would_change_the_program_is_refused \
	a_wrong_name_is_explained the_wait_for_a_probe_is_in_no_pass
[ "$(uname -m)" != aarch64 ] ||
	set -- "$@" instructions_are_exact_though_the_kernel_simulates_branches
run_tests "$@"
