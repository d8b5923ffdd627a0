#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Debian's trinity, as the guest's root: nobody else gets past our first check.
# It builds its events from the PMUs' sysfs files. A kernel warning fails the guest.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

CALLS=1000
[ "${STRESS:-}" != full ] || CALLS=20000
TRACING=/sys/kernel/tracing

forks_so_far() {
	awk '$1 == "processes" { print $2 }' /proc/stat
}

# run_trinity SYSCALL CALLS SEED: without the last three kinds of file, it crashes in its own
# code at the first ioctl. It counts down for 10 s, and may wait 30 s for a child that is blocked.
run_trinity() {
	most_forks=$(($(forks_so_far) + 2 * $2 + 200))
	timeout $((120 + $2 / 20)) "$TESTS/../trinity" --dangerous -qq -l off -C 2 -P UNIX \
		--enable-fds=perf,pseudo,sockets,testfile,userfaultfd -V "$PWD/victims" \
		-s "$3" -N "$2" -c "$1" >output 2>&1 &
	# Now and then, each child that it starts crashes before its first call, for ever.
	while sleep 1 && kill -0 $! 2>/dev/null; do
		[ "$(forks_so_far)" -lt $most_forks ] || { kill -KILL $! && return 1; }
	done
}

# fuzz SYSCALL CALLS: its only devices are copies of our nodes.
fuzz() {
	mkdir victims
	touch victims/plain
	for node in /dev/mvp*; do
		[ ! -e "$node" ] || cp -a "$node" victims/
	done
	dmesg -c >/dev/null
	for retry in 0 1 2; do
		run_trinity "$1" "$2" $((${STRESS_SEED:-1} + 100 * retry)) && break
		echo "trinity's children kept crashing"
	done
	tail -n 3 output
	made=$(sed -n 's/.*Ran \([0-9]*\) syscalls.*/\1/p' output)
	[ "${made:-0}" -ge "$2" ] || fail "it made ${made:-no} calls of $2"
}

perf_event_open() {
	fuzz perf_event_open $CALLS
	dmesg >log
	has log 'perf event refused'
}

ioctl() {
	echo 'p:reached mvp_ioctl' >>$TRACING/kprobe_events
	echo 1 >$TRACING/events/kprobes/reached/enable
	# Fewer, because its children crash in their own code at every other call.
	fuzz ioctl $((CALLS / 4))
	tee reached <$TRACING/kprobe_profile
	has reached 'reached +[1-9]'
}

run_tests perf_event_open ioctl
