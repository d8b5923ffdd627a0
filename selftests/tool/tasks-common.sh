# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What the tests of tasks share. emulator/firmware/tasks.c has the true shares.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

# start NAME [EL]: sets $elf, and waits until its scheduler runs.
start() {
	elf=$TESTS/tasks/$1.elf
	board start "$elf" "${2:-1}"
	sleep 0.012
}

# record SECONDS [OPTION]...: of the running firmware. Writes values, messages and profile.
record() {
	seconds=$1 status=0
	shift
	extpmu record --elf "$elf" -q "$@" -- sh -c "sleep $seconds; board do hold-reset" \
		>values 2>messages || status=$?
	cat messages
	report
	return $status
}

# Writes lines of "SAMPLES|TASK|FUNCTION" to profile.
report() {
	perf report --stdio -q -g none --no-children -F sample,comm,sym -t '|' |
		sed -E 's/ *\| */|/g; s/\[\.\] //; s/^ *| *$//g' >profile
}

# task_share TASK [FUNCTION]: in percent of the samples.
task_share() {
	awk -F'|' -v task="$1" -v name="${2:-}" '{ all += $1 }
		$2 == task && (name == "" || $3 == name) { sum += $1 }
		END { print 100 * sum / all }' profile
}

# measure SECONDS [OPTION]...: extpmu stat on the running firmware. Writes figures and messages.
measure() {
	seconds=$1 status=0
	shift
	extpmu stat --elf "$elf" -x, "$@" -- sleep "$seconds" >figures 2>messages || status=$?
	board 'do' hold-reset
	grep -v 'no value for .*\(rate\|stall\|ipc\)' messages || :
	return $status
}

# expect_figures CONTROL LOGGER IDLE: the tasks' names. 0.2 s gives 800 samples, and so 6 points.
expect_figures() {
	within load "$(field figures load)" 60 6
	within "$1" "$(field figures "task:$1")" 30 6
	within "$2" "$(field figures "task:$2")" 20 6
	within "$3" "$(field figures "task:$3")" 40 6
	lacks messages 'stale|cannot tell'
}

# watched VARIABLE COLUMN: 1 to 4, for the least, mean, greatest and last value.
watched() {
	awk -v name="$1" -v column="$2" '$5 == name { print $column }' values
}
