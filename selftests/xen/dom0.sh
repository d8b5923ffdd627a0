#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# From Xen's dom0, measures core 3, where Xen runs guest.c. Xen keeps the event
# counters from counting, so each figure must be right, refused or marked as missing.

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

GUEST=$TESTS/xen/guest.sh
EVENTS=/sys/bus/event_source/devices/a53_pmu_3/events
CPU_CYCLES=0x11
# Xen numbers its domains from 1, and starts dom0 first.
GUEST_VMID=2

# count EVENT: its value in the output of perf stat -x, -o counts.
count() {
	field counts "a53_pmu_3/$1/"
}

# expect_shares TOLERANCE
expect_shares() {
	perf report --stdio --sort symbol >profile
	within seventy "$(share profile seventy)" 70 "$1"
	within twenty "$(share profile twenty)" 20 "$1"
	within ten "$(share profile ten)" 10 "$1"
}

# First, because the driver corrects its list once a counter has been opened.
events_have_names_from_the_start() {
	equal "the hypervisor" "$(cat /sys/hypervisor/type)" xen
	for event in a53_inst_retired a53_cpu_cycles a53_l1d_cache_refill a53_exc_taken; do
		[ -e $EVENTS/$event ] || fail "$event is not listed"
	done
}

# Debian's Xen cannot pin a guest. It moves to the one core that dom0 leaves idle.
the_guest_settles_on_core_3() {
	"$GUEST" work
	for cpu in 0 1 2; do
		timeout 0.05 taskset -c $cpu sh -c 'while :; do :; done' &
	done
	wait
	"$GUEST" rest
	before=$(board total $CPU_CYCLES)
	"$GUEST" work-for 0.02
	[ $(($(board total $CPU_CYCLES) - before)) -ge 20000000 ] || fail "it runs elsewhere"
}

samples_name_the_guests_functions() {
	extpmu record --elf "$TESTS/xen/guest.elf" -e a53_pc/vmid=$GUEST_VMID/ -F 20000 \
		-- "$GUEST" work-for 0.15 2>messages || fail "$(cat messages)"
	lacks messages 'wrong ELF'
	expect_shares 3
	lacks profile 'unknown|\] 0x'
}

so_do_samples_on_overflow_of_the_cycles() {
	extpmu record --elf "$TESTS/xen/guest.elf" -e a53_cpu_cycles -c 100003 \
		-- "$GUEST" work-for 0.1 2>messages || fail "$(cat messages)"
	expect_shares 3
}

cycles_are_right() {
	# shellcheck disable=SC2016 # the inner shell expands it
	perf stat -x, -o counts -e a53_pmu_3/a53_cpu_cycles/,a53_pmu_3/a53_lost_time/ -- sh -c '
		before=$(board total $1)
		"$0" work-for 0.1
		echo $(($(board total $1) - before))' "$GUEST" $CPU_CYCLES >truth
	within cycles "$(count a53_cpu_cycles)" "$(cat truth)" 100000
	equal "the lost time" "$(count a53_lost_time)" 0
}

an_event_is_refused_while_the_guest_works() {
	trap '"$GUEST" rest' EXIT
	dmesg -c >/dev/null
	"$GUEST" work
	fails_with 'busy' perf stat -e a53_pmu_3/a53_inst_retired/ true
	dmesg >log
	has log 'a53_pmu_3: perf event refused: .*Xen'
}

an_event_opened_while_it_sleeps_is_not_counted() {
	dmesg -c >/dev/null
	"$GUEST" rest 2000
	perf stat -x, -o counts -e a53_pmu_3/a53_inst_retired/ -e a53_pmu_3/a53_lost_time/ \
		-e a53_pmu_3/a53_cpu_cycles/ -- "$GUEST" work-for 0.1
	cat counts
	equal "the instructions" "$(count a53_inst_retired)" '<not counted>'
	# A cycle takes 1 ns, so the gap must cover at least the cycles.
	[ "$(count a53_cpu_cycles)" -ge 90000000 ] || fail "the cycles are missing"
	[ "$(count a53_lost_time)" -ge "$(count a53_cpu_cycles)" ] || fail "the gap is too short"
	dmesg >log
	has log 'a53_pmu_3: .*Xen'
}

# expect_what_can_be_had: of a guest that worked throughout metrics.
expect_what_can_be_had() {
	cat metrics messages
	has metrics '^[1-9][0-9.]*,[^,]*,cycles'
	lacks metrics '^[0-9.]+,[^,]*,(ipc|instructions|interrupts|[a-z0-9_]*miss_rate|stall)'
	has messages Xen
}

extpmu_stat_shows_what_can_be_had() {
	trap '"$GUEST" rest' EXIT
	"$GUEST" work
	extpmu stat -x, -- sleep 0.1 >metrics 2>messages || fail "$(cat messages)"
	expect_what_can_be_had
	within busy "$(field metrics busy)" 100 1
}

extpmu_stat_gives_no_false_zero_for_a_guest_that_wakes() {
	"$GUEST" rest 2000
	extpmu stat -x, -- "$GUEST" work-for 0.1 >metrics 2>messages || fail "$(cat messages)"
	expect_what_can_be_had
}

run_tests events_have_names_from_the_start the_guest_settles_on_core_3 \
	samples_name_the_guests_functions so_do_samples_on_overflow_of_the_cycles cycles_are_right \
	an_event_is_refused_while_the_guest_works an_event_opened_while_it_sleeps_is_not_counted \
	extpmu_stat_shows_what_can_be_had extpmu_stat_gives_no_false_zero_for_a_guest_that_wakes
