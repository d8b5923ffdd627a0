#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu record -F 1000000, as perf sees the result.

# shellcheck source=selftests/tool/tasks-common.sh
. "$(dirname "$0")/tasks-common.sh"

# said WORD: the number that follows it in the messages.
said() {
	sed -n "s/.*$1 \([0-9][0-9]*\).*/\1/p" messages | head -n 1
}

# Prints perf's count of samples, and their rate from the first to the last.
count_and_rate() {
	perf script -F time --ns | tr -d : | awk 'NR == 1 { first = $1 }
		NR > 1 && $1 <= last { print "out of order"; exit }
		{ last = $1 } END { print NR, (NR - 1) / (last - first) }'
}

expect_true_report() {
	count_and_rate >found
	read -r samples rate <found
	equal "the samples" "$samples" "$(said with)"
	within "the reported rate" "$(said reached)" "$rate" $((${rate%.*} / 50))
}

tasks_and_variables_come_with_every_sample() {
	reset_board
	start freertos
	limit=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
	record 0.03 --tasks --watch xTickCount -F 1000000
	equal "the limit" "$(cat /proc/sys/kernel/perf_event_max_sample_rate)" "$limit"
	has messages 'occupies CPU 0'
	expect_true_report
	within "the rate" "$rate" 950000 50000
	within control "$(task_share control)" 30 3
	within logger "$(task_share logger)" 20 3
	lacks profile '\|(logger|IDLE)\|regulate|\|(control|IDLE)\|format|unknown'
	within ticks "$(($(watched xTickCount 3) - $(watched xTickCount 1)))" $((samples * 1000 / ${rate%.*})) 2
	perf report --stats >stats
	has stats "LOST_SAMPLES events: *$(said ') in') "
}

a_slow_bus_gives_its_true_rate() {
	reset_board
	elf=$TESTS/locked.elf
	board start "$elf"
	board bus-delay 800
	record 0.03 -g -z -F 1000000
	board bus-delay 0
	expect_true_report
	within "the rate" "$rate" 500000 25000
	has messages 'a sample each [12]\.[0-9][0-9] us'
	within first "$(task_share locked.elf first)" 70 3
}

a_full_disk_loses_no_sample() {
	reset_board
	elf=$TESTS/locked.elf
	mkdir small
	mount -t tmpfs -o size=300k none small
	exits_with 1 extpmu record --elf "$elf" -o small/perf.data -c 1000 \
		-- sh -c "$RUN_FOR" "$elf" 0.008 2>messages
	has messages "has every sample.*'extpmu symbolize' can finish it"
	cp -r small/* .
	umount small

	extpmu symbolize --elf "$elf" 2>messages
	within samples "$(said with)" 15000 7000
	expect_true_report
	report
	within first "$(task_share locked.elf first)" 70 3
}

a_recording_that_was_killed_is_finished() {
	reset_board
	board start "$TESTS/rig.elf"
	# shellcheck disable=SC2016
	extpmu record --core 3 -F 1000000 -m 8 -- sh -c 'sleep 0.015; kill -KILL $PPID' || :
	extpmu symbolize 2>messages
	has messages 'was unfinished'
	expect_true_report
	within samples "$samples" 13000 5000
}

linux_gets_its_names() {
	reset_board
	extpmu record --core 2 -F 1000000 -- taskset 4 awk 'BEGIN { while (i++ < 5000); }' 2>messages
	expect_true_report
	perf report --stdio -q --sort comm,dso >profile
	has profile 'awk +busybox'
	has profile 'awk +\[kernel'
}

what_perf_must_record_cannot_be_so_fast() {
	fails_with "only perf record knows '-b'.*100 kHz" extpmu record --core 2 -b -F 1000000 true
	fails_with 'up to 1 MHz' extpmu record --core 2 -F 2000000 true
}

run_tests tasks_and_variables_come_with_every_sample a_slow_bus_gives_its_true_rate \
	a_full_disk_loses_no_sample a_recording_that_was_killed_is_finished \
	linux_gets_its_names what_perf_must_record_cannot_be_so_fast
