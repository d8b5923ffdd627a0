#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A signal ends a measurement and keeps its results. An ignored signal changes nothing.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

LOOP=$TESTS/rates/1000-50-0.elf
REGION="region --start exec:kernel_clone --end return:kernel_clone -e task-clock -x,"

# signalled IGNORED SIGNALS tool|group ARG...: runs extpmu, whose command sends the signals.
# The command creates the file "finished" unless it is stopped.
# shellcheck disable=SC2016 # the inner shells expand it
signalled() {
	ignored=$1 signals=$2 sign=
	[ "$3" = tool ] || sign=-
	shift 3
	rm -f finished
	setsid sh -c '[ ! "$0" ] || trap "" $0; echo $$ >pid; exec extpmu "$@"' "$ignored" "$@" -- \
		sh -c 'sleep 0.03; for s in $0; do kill -$s $1$(cat pid); done; sleep 0.1; : >finished' \
		"$signals" "$sign" >out 2>messages || fail "status $? from $*: $(cat messages)"
}

# each_signal PATTERN ARG...: the output matches, whatever the signal.
each_signal() {
	pattern=$1
	shift
	for target in tool group; do
		for signal in HUP INT TERM; do
			signalled '' $signal $target "$@"
			has out "$pattern"
			[ ! -e finished ] || fail "SIG$signal to the $target did not stop the command"
		done
	done
	signalled 'HUP INT TERM' 'HUP INT TERM' group "$@"
	has out "$pattern"
	[ -e finished ] || fail "an ignored signal stopped the command"
}

stat_prints_its_figures() {
	reset_board
	board start "$LOOP"
	each_signal '^[0-9.]+,%,busy$' stat -x,
}

stat_prints_those_of_the_mvp() {
	reset_board
	each_signal '^0.0,%,mvp_0/utilisation$' stat --mvp -x,
}

region_prints_its_passes() {
	# shellcheck disable=SC2086 # it is several words
	each_signal '^task-clock,[1-9]' $REGION
}

# recorded IGNORED SIGNALS tool|group
recorded() {
	reset_board
	board start "$LOOP"
	signalled "$@" record --elf "$LOOP" -q
	board 'do' hold-reset
	extpmu passes --idle idle >report
	has report ' step$'
}

a_hang_up_leaves_a_whole_recording() {
	recorded '' HUP group
	[ ! -e finished ]
}

sigterm_leaves_a_whole_recording() {
	recorded 'HUP INT' TERM tool
	[ ! -e finished ]
}

ignored_signals_do_not_end_a_recording() {
	recorded 'HUP INT TERM' 'HUP INT TERM' group
	[ -e finished ]
	# In 30 ms before the signals, some 6 of these short passes get a sample.
	[ "$(awk '$1 == "stretches" { print $2 }' report)" -ge 16 ] || fail "$(cat report)"
}

# With no command. The signals go on while the names are added.
impatient_ctrl_c_leaves_a_whole_recording() {
	reset_board
	(
		until [ -s perf.data ]; do
			sleep 0.1
		done
		sleep 1
		sh -c "$RUN_FOR" "$TESTS/build-id/shares.elf" 0.1
		while kill -INT "-$(cat pid)" 2>/dev/null; do
			sleep 0.02
		done
	) &
	# shellcheck disable=SC2016 # the inner shell expands it
	setsid sh -c 'echo $$ >pid; exec extpmu record --elf "$0" -F 20000' \
		"$TESTS/build-id/shares.elf"
	wait
	perf report --stdio --sort symbol >profile
	within first "$(share profile first)" 70 5
	lacks profile 'unknown|\] 0x'
}

run_tests stat_prints_its_figures stat_prints_those_of_the_mvp region_prints_its_passes \
	a_hang_up_leaves_a_whole_recording sigterm_leaves_a_whole_recording \
	ignored_signals_do_not_end_a_recording impatient_ctrl_c_leaves_a_whole_recording
