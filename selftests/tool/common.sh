# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What the tool's tests share.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

PMU=/sys/bus/event_source/devices/a53_pmu_3

# A COMMAND: "sh -c "$RUN_FOR" ELF SECONDS [EL]". Firmware that ran while perf
# starts would only slow the emulator down.
# shellcheck disable=SC2016,SC2034
RUN_FOR='board start "$0" ${2:-1} && sleep "$1" && board do hold-reset'

# Core 3 off, with the switches that these tests use at their defaults.
reset_board() {
	for switch in wfi-cycles-run wfi-hides-pc monitor-sets-epmad wrong-part; do
		board clear $switch
	done
	board debug all
	board 'do' power-off
	board 'do' debug-reset
}

# Prints a shell command that turns the reader's interrupts off: stall_reader US TIMES GAP_US
stall_reader() {
	[ -d /sys/module/irqs_off ] || insmod "$TESTS/../irqs_off.ko"
	echo "taskset $((1 << $(cat $PMU/cpumask))) sh -c \
		'echo $* >/sys/module/irqs_off/parameters/stall'"
}

# share REPORT FUNCTION: its percentage in the output of perf report.
share() {
	awk -v name="$2" '{ for (i = 2; i <= NF; i++) if ($i == name) sum += $1 }
		END { print sum + 0 }' "$1"
}

# field FILE NAME: the value on the line for NAME in the output of -x,.
field() {
	awk -F, -v name="$2" '$3 == name { print $1 }' "$1"
}

# exits_with STATUS COMMAND...
exits_with() {
	wanted=$1 status=0
	shift
	"$@" || status=$?
	[ $status = "$wanted" ] || fail "status $status, not $wanted, from: $*" >&2
}
