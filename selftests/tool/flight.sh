#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder: extpmu record --last, --until and --until-stuck.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

HANGS=$TESTS/tasks/freertos-hang.elf
SLEEPS=$TESTS/rates/1000-50-0.elf

# fly STATUS ELF SCRIPT OPTION...: the command starts the firmware, and then runs the script.
fly() {
	wanted_status=$1 elf=$2 script=$3
	shift 3
	reset_board
	exits_with "$wanted_status" extpmu record --elf "$elf" "$@" -- \
		sh -c "board start \"\$0\"; $script" "$elf" >values 2>messages || fail "$(cat messages)"
	board 'do' hold-reset
	cat messages
}

# Writes a line of "TASK MILLISECONDS FUNCTION" for each sample, with the first at 0.
list_despite_warnings() {
	perf script -F comm,time,ip,sym 2>warnings | awk '!start { start = $2 + 0 }
		{ printf "%s %.3f %s\n", $1, 1000 * ($2 - start), $4 }' >samples
}

list_samples() {
	list_despite_warnings
	equal "perf's warnings" "$(cat warnings)" ''
}

# first_time PATTERN
first_time() {
	awk -v name="$1" '$3 ~ name { print $2; exit }' samples
}

last_time() {
	awk 'END { print $2 }' samples
}

a_hang_leaves_the_path_that_led_to_it() {
	fly 4 "$HANGS" 'sleep 0.25; ls -A >/tmp/midway; exec sleep 5' \
		--tasks --watch 'motor.current[1]' -F 10000 --last 20ms --until-stuck 10ms
	equal "the files before it stopped" "$(xargs </tmp/midway)" 'messages values'
	has messages 'stopped because core 3 was stuck for 10 ms in wait_for_sensor at .*tasks.c:[0-9]+'
	has values ' 99 +-5 +motor.current'

	list_samples
	within "the time before it stuck" "$(first_time _sensor)" 20 0.3
	within "the rare path's start" "$(first_time recalibrate)" 19 0.4
	# From 10 to 20 ms after that time, which has an error of its own.
	within "the end" "$(last_time)" 35 5.4
	has samples '^repair .* recalibrate$'
	lacks samples 'self_test|unknown'

	extpmu timeline -o trace.json
	has trace.json '"name": ?"repair"'
	has trace.json 'motor.current'
	equal "the end of the timeline" \
		"$(grep -oE 'recalibrate|wait_for_sensor' trace.json | uniq | xargs)" \
		'recalibrate wait_for_sensor'
	extpmu passes --task repair --json >figures
	# The tick cuts its millisecond in two.
	within "the rare task's pass" "$(sed -n 's/.*"max_us": *\([0-9.]*\).*/\1/p' figures)" 700 400
}

# The rare path and the whole hang then come in one drain, with later samples. The tick stands
# still for long enough to look like a stale view.
a_stalled_recorder_keeps_the_same_span() {
	# shellcheck disable=SC2016 # the command expands it
	fly 4 "$HANGS" 'kill -STOP $PPID; sleep 0.55; kill -CONT $PPID; exec sleep 5' \
		--tasks -F 5000 --last 20ms --until-stuck 150ms
	lacks messages stale
	list_samples
	within "the time before it stuck" "$(first_time _sensor)" 20 0.5
	has samples '^repair .* recalibrate$'
}

a_tick_does_not_hide_a_bare_metal_hang() {
	fly 4 "$TESTS/hangs/wait_with_tick.elf" 'exec sleep 0.2' \
		-F 10000 --last 5ms --until-stuck 20ms
	has messages 'stuck for 20 ms in wait_for_flag'
	list_samples
	within "the time before it stuck" "$(first_time wait_for_flag)" 5 0.5
	has samples ' start_up$'
}

# Meanwhile, the core may well have left its loop and come back.
time_without_samples_is_not_time_stuck() {
	fly 4 "$TESTS/hangs/wait_with_tick.elf" \
		"sleep 0.015; $(stall_reader 200000); exec sleep 5" \
		-F 10000 --last 5ms --until-stuck 40ms
	list_despite_warnings
	within "the time before it stuck" "$(first_time wait_for_flag)" 5 0.5
	within "the samples after that" "$(($(wc -l <samples) - 50))" 430 60
}

a_function_stops_it_with_or_without_last() {
	fly 3 "$HANGS" 'exec sleep 5' -F 10000 --until recalibrate,self_test
	has messages 'stopped because core 3 ran self_test'
	list_samples
	equal "the samples there" "$(grep -c self_test samples)" 1
	within "the last of them" "$(first_time self_test)" "$(last_time)" 0
	within "the start-up before it" "$(last_time)" 10 0.5

	fly 3 "$HANGS" 'exec sleep 5' -F 10000 --until self_test --last 4ms -z
	list_samples
	within "the time before it" "$(first_time self_test)" 3.9 0.1
}

# ends_by STATUS SCRIPT REASON
ends_by() {
	fly "$1" "$SLEEPS" "sleep 0.04; $2" -F 10000 --last 20ms --until-stuck 10ms
	has messages "stopped because $3"
	lacks messages 'gave no sample'
	list_samples
	within "the span" "$(last_time)" 20.7 1
	has samples ' idle$'
}

# shellcheck disable=SC2016 # the command expands it
every_other_end_is_told_and_an_idle_loop_is_none() {
	ends_by 5 'board do power-off; exec sleep 5' 'core 3 was powered off'
	ends_by 5 'board do restart; exec sleep 5' 'core 3 was reset'
	ends_by 0 'kill $PPID; exec sleep 5' 'a signal came'
	ends_by 1 'exit 4' 'the command ended'
}

# end_of FILE: the time of its last sample, in ms.
end_of() {
	perf script -i "$1" -F time | awk 'END { printf "%.3f", 1000 * $1 }'
}

# Above 100 kHz, the driver may still hold a millisecond of samples when the reset is noticed.
the_last_samples_before_a_reset_are_kept() {
	other_cpus=$((7 & ~(1 << $(cat $PMU/cpumask))))
	for ms in 1 2 3 4; do
		reset_board
		board start "$SLEEPS"
		exits_with 5 taskset $other_cpus extpmu record --core 3 -F 20000 -o witness -- \
			extpmu record --core 3 -F 200000 --last 2ms -- \
			sh -c "sleep 0.00$ms; board do hold-reset; exec sleep 5"
		within "the last sample" "$(end_of perf.data)" "$(end_of witness)" 0.15
	done
}

counts_start_with_the_span() {
	fly 5 "$SLEEPS" 'sleep 0.05; board do hold-reset; exec sleep 5' \
		--last 10ms -F 10000 -e '{a53_pc,a53_inst_retired}:S'
	perf script -F event,period >periods
	within "the time that they count, in ms" \
		"$(awk '/a53_pc/ { sum += $1 } END { print sum / 1e6 }' periods)" 10 0.2
	within "the instructions, in thousands" \
		"$(awk '/inst_retired/ { sum += $1 } END { print sum / 1e3 }' periods)" 500 50
}

a_small_disk_gets_the_latest_samples() {
	mkdir small
	mount -t tmpfs -o size=400k none small
	trap 'umount small' EXIT
	fly 3 "$HANGS" 'exec sleep 5' -F 30000 --last 1s --until recalibrate -o small/perf.data
	has messages 'kept only the last .* on the disk'
	perf script -i small/perf.data -F ip,sym | tail -n 1 >samples
	has samples recalibrate
}

what_cannot_work_is_refused_at_once() {
	reset_board
	for case in 'need 660 MiB.*the limit is 512 MiB|--last 1h' \
		'--until-stuck would need|--last 1s --until-stuck 2h' \
		'nearest names are: recalibrate|--until recalibrat' \
		'needs 32 samples|--until-stuck 1ms' \
		'needs the event a53_pc|--until-stuck 1s -e a53_inst_retired' \
		'its events begin with a53_|-e a72_pc' \
		'only perf record knows .-d|--last 1s -d' \
		'cannot create absent/perf.data|--last 1s -o absent/perf.data'; do
		# shellcheck disable=SC2086 # it is several words
		fails_with "${case%|*}" extpmu record --elf "$HANGS" ${case#*|} -- touch ran
	done
	fails_with 'needs the firmware.s ELF' extpmu record --core 3 --until main -- touch ran
	equal "the files" "$(echo *)" refusal
}

run_tests a_hang_leaves_the_path_that_led_to_it a_stalled_recorder_keeps_the_same_span \
	a_function_stops_it_with_or_without_last every_other_end_is_told_and_an_idle_loop_is_none \
	counts_start_with_the_span a_small_disk_gets_the_latest_samples \
	the_last_samples_before_a_reset_are_kept a_tick_does_not_hide_a_bare_metal_hang \
	time_without_samples_is_not_time_stuck what_cannot_work_is_refused_at_once
