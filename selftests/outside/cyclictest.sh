#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu passes --period against the lateness that Debian's cyclictest finds on an isolated CPU.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/../tool/common.sh"

# A pass of cyclictest can take only 4 us, and each must get a sample.
RATE=400000
TWO_SAMPLES_US=5
PERIOD_US=500
LOOPS=60

CYCLICTEST=$TESTS/../rt-tests
mkdir -p /dev/shm
# A whole pass would fit in one of the usual turns.
board turn 200

# record DISTURBANCE: that script starts when cyclictest's thread has begun its loop. Its
# process must live for some milliseconds more, or the recording would lack its name.
record() {
	LD_LIBRARY_PATH=$CYCLICTEST extpmu record --core 2 -q -N -F $RATE -- sh -c "
		'$CYCLICTEST/cyclictest' -q -N -t 1 -a 2 --mainaffinity 0 -p 50 -i $PERIOD_US \
			-l $LOOPS --default-system >theirs &
		for _ in \$(seq 100); do
			set -- /proc/\$!/task/*
			[ \$# != 2 ] || break
			usleep 1000
		done
		$1
		wait"
	cat theirs
}

timed() {
	extpmu passes --task cyclictest --period ${PERIOD_US}us "$@" >ours 2>messages
}

# agrees LEAST_US DISTURBANCE: our maximum is cyclictest's maximum less its minimum.
agrees() {
	# A gap at the wrong time rightly leaves no verdict.
	for _ in 1 2 3; do
		record "$2"
		timed --max-late $(($1 - TWO_SAMPLES_US))us && status=0 || status=$?
		grep 'a gap could hide' messages || break
	done
	equal "the status" "$status" 1
	spread=$(sed -n 's/.*Min: *\([0-9]*\).*Max: *\([0-9]*\).*/\1 \2/p' theirs |
		awk '{ print ($2 - $1) / 1000 }')
	[ "${spread%.*}" -ge "$1" ] || fail "cyclictest was only $spread us late"
	within "the maximum" "$(awk '$1 == "latest" { print $2 }' ours)" "$spread" $TWO_SAMPLES_US
	sed -n '/who held the core/,+2p' ours | xargs >culprit
}

another_task_holds_the_core() {
	agrees $((3000 - PERIOD_US)) "'$TESTS/workers/pie' poll sleep 6 work 3 sleep 6"
	has culprit 'meanwhile [0-9.]+ pie \([0-9]+\) [0-9.]+ in_pie$'
}

the_kernel_has_interrupts_off() {
	insmod "$TESTS/../irqs_off.ko"
	agrees $((900 - PERIOD_US)) "taskset 4 \
		sh -c 'usleep 6000; echo 900 1 6000 >/sys/module/irqs_off/parameters/stall'"
	has culprit 'meanwhile [0-9.]+ sh \([0-9]+\) [0-9.]+ stall$'
}

# Without --mainaffinity, its main thread runs on that core too, under the same name.
only_a_loop_that_goes_on_or_ends_keeps_the_limit() {
	export LD_LIBRARY_PATH="$CYCLICTEST"
	set -- "$CYCLICTEST/cyclictest" -q -t 1 -a 2 -p 50 -i $PERIOD_US --default-system
	extpmu record --core 2 -q -N -F $RATE -- taskset 4 "$@" -l $LOOPS
	timed --max-late 2ms || fail "$(cat messages)"
	has messages '2 tasks have that name; only [0-9]+ keeps to the period'

	"$@" --mainaffinity 0 &
	sleep 0.03
	extpmu record --core 2 -q -N -F $RATE -- sh -c "sleep 0.01; kill -STOP $!; sleep 0.005"
	kill -KILL $!
	exits_with 3 timed --max-late 2ms
	has messages 'the recording ends [0-9.]+ us after a start was due'
}

run_tests another_task_holds_the_core the_kernel_has_interrupts_off \
	only_a_loop_that_goes_on_or_ends_keeps_the_limit
