#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Debian's trinity, as the guest's root: nobody else gets past our first check.
# It builds its events from the PMUs' sysfs files. A kernel warning fails the guest.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

CALLS=1000
[ "${STRESS:-}" != full ] || CALLS=20000

# fuzz SYSCALL: its only devices are copies of our nodes. Without the last three
# kinds of file, it crashes in its own code at the first ioctl.
fuzz() {
	mkdir victims
	touch victims/plain
	for node in /dev/mvp*; do
		[ ! -e "$node" ] || cp -a "$node" victims/
	done
	dmesg -c >/dev/null
	# It counts down for 10 s, and may wait 30 s for a child that is blocked.
	timeout $((120 + CALLS / 20)) "$TESTS/../trinity" --dangerous -qq -l off -C 2 -P UNIX \
		--enable-fds=perf,pseudo,sockets,testfile,userfaultfd -V "$PWD/victims" \
		-s "${STRESS_SEED:-1}" -N $CALLS -c "$1" >output 2>&1 || true
	tail -n 3 output
	has output "Ran [0-9]{${#CALLS}} syscalls"
}

perf_event_open() {
	fuzz perf_event_open
	dmesg >log
	has log 'perf event refused'
}

ioctl() {
	fuzz ioctl
}

# trinity knows none of our ioctls, so the short form leaves them to stress/random_test.
set -- perf_event_open
[ "${STRESS:-}" != full ] || set -- "$@" ioctl
run_tests "$@"
