# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What the tool's tests share.

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

PMU=/sys/bus/event_source/devices/a53_pmu_3

# Core 3 off, with the switches that these tests use at their defaults.
reset_board() {
	for switch in wfi-cycles-run wfi-hides-pc monitor-sets-epmad wrong-part \
		firmware-write-back firmware-uncached firmware-secure; do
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

# exits_with STATUS COMMAND...
exits_with() {
	wanted=$1 status=0
	shift
	"$@" || status=$?
	[ $status = "$wanted" ] || fail "status $status, not $wanted, from: $*" >&2
}
