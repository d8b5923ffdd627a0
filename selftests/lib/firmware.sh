# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For the scripts that measure firmware on core 3 with perf.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# A COMMAND: "sh -c "$RUN_FOR" ELF SECONDS [EL]". Firmware that ran while perf
# starts would only slow the emulator down.
# shellcheck disable=SC2016,SC2034
RUN_FOR='board start "$0" ${2:-1} && sleep "$1" && board do hold-reset'

# share REPORT FUNCTION: its percentage in the output of perf report.
share() {
	awk -v name="$2" '{ for (i = 2; i <= NF; i++) if ($i == name) sum += $1 }
		END { print sum + 0 }' "$1"
}

# field FILE NAME: the value on the line for NAME in the output of -x,.
field() {
	awk -F, -v name="$2" '$3 == name { print $1 }' "$1"
}
