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

# fuzz SYSCALL CALLS: its only devices are copies of our nodes. Without the last three
# kinds of file, it crashes in its own code at the first ioctl.
fuzz() {
	mkdir victims
	touch victims/plain
	for node in /dev/mvp*; do
		[ ! -e "$node" ] || cp -a "$node" victims/
	done
	dmesg -c >/dev/null
	# It counts down for 10 s, and may wait 30 s for a child that is blocked.
	timeout $((120 + $2 / 20)) "$TESTS/../trinity" --dangerous -qq -l off -C 2 -P UNIX \
		--enable-fds=perf,pseudo,sockets,testfile,userfaultfd -V "$PWD/victims" \
		-s "${STRESS_SEED:-1}" -N "$2" -c "$1" >output 2>&1 || true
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
