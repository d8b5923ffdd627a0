#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# perf and extpmu on any kind of core.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

FIRMWARE_PMU=$(basename "$(dirname "$(grep -lx firmware /sys/bus/event_source/devices/*/runs)")")
PREFIX=${FIRMWARE_PMU%%_*}
LINUX_PMU=${FIRMWARE_PMU%_*}_$((${FIRMWARE_PMU##*_} - 1))

record_profiles_firmware() {
	stimulus reset
	extpmu record --elf "$TESTS/shares.elf" -F 1000000 -- \
		sh -c "$RUN_FOR" "$TESTS/shares.elf" 0.003
	perf report --stdio --sort symbol >profile
	has profile "${PREFIX}_pc"
	within first "$(share profile first)" 70 3
	extpmu passes --idle third >stretches
	has stretches first
	extpmu timeline -o timeline.json
	has timeline.json second
}

the_live_commands_see_firmware() {
	board start "$TESTS/control.elf"
	extpmu top --elf "$TESTS/control.elf" -F 2000 --once >table
	extpmu where --elf "$TESTS/control.elf" >place
	board 'do' hold-reset
	has table '(1[6-9]|2[0-3])[.][0-9]+ ?%.* filter'
	has place "Core ${FIRMWARE_PMU##*_}: "
	has place 'idle|filter'
}

selftest_passes() {
	extpmu selftest --core "${LINUX_PMU##*_}" >report
	has report '^5 passed, 0 failed, 0 skipped'
}

perf_finds_the_symbols_of_linux() {
	taskset 1 perf record -q -B --no-bpf-event -a -F 10000 -e "$LINUX_PMU/${PREFIX}_pc/" \
		-- "$TESTS/a53/stimulus" work 2
	perf report --stdio --sort comm,dso,symbol >profile
	has profile 'stimulus +stimulus +\[\.\] work_in_user_mode'
	has profile 'stimulus +\[kernel.kallsyms\] +\[k\] .*(el0_svc|getppid)'
}

stat_shows_what_the_events_allow() {
	causes='stall_icache stall_itlb stall_decode'
	case $PREFIX in
	a35 | a53)
		stalls="stalled $causes stall_other_fetch stall_address stall_simd"
		stalls="$stalls stall_other_interlock stall_load stall_store "
		;;
	a55)
		stalls="stalled stall_frontend $causes stall_backend stall_address stall_simd"
		stalls="$stalls stall_load stall_store "
		;;
	a76 | core) stalls='stalled stall_frontend stall_backend ' ;;
	*) stalls= ;;
	esac

	board start "$TESTS/shares.elf"
	extpmu status >report
	has report "^$FIRMWARE_PMU: ready"
	extpmu stat -x, -- sleep 0.09 >metrics
	board 'do' hold-reset
	equal IPC "$(field metrics ipc)" 1.00
	equal stalls "$(awk -F, '$3 ~ /^stall/ { printf "%s ", $3 }' metrics)" "$stalls"
	[ -z "$stalls" ] || equal stalled "$(field metrics stalled)" 0.0
	if [ "$PREFIX" = core ]; then
		lacks metrics interrupts
	else
		equal interrupts "$(field metrics interrupts)" 0
	fi
}

tasks_are_told_apart() {
	for pair in freertos:memory threadx-hook:contextidr; do
		elf=$TESTS/tasks/${pair%:*}.elf
		board start "$elf"
		sleep 0.012
		extpmu stat -x, --elf "$elf" --tasks="${pair#*:}" -- sleep 0.03 >load
		[ "$(grep -c '^[1-9][0-9.]*,%,task:' load)" -ge 3 ] || fail "$(cat load)"
	done
	board 'do' hold-reset
}

stacks_give_callers() {
	board start "$TESTS/calls/framed.elf"
	extpmu record --elf "$TESTS/calls/framed.elf" --stacks -q -F 5000 -- \
		sh -c 'sleep 0.01; board do hold-reset'
	perf script -F ip,sym --no-inline >chains
	has chains ' poll_sensor$'
}

if [ "$WITHOUT_PERF" ]; then
	run_tests stat_shows_what_the_events_allow
else
	run_tests record_profiles_firmware perf_finds_the_symbols_of_linux \
		stat_shows_what_the_events_allow tasks_are_told_apart stacks_give_callers \
		the_live_commands_see_firmware selftest_passes
fi
