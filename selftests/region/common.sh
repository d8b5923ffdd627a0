# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# What the scripts of this suite share.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

REGIONS=/sys/kernel/config/extpmu-region
APP=$TESTS/region/workload
TRACING=/sys/kernel/tracing
TICKS=syscalls:sys_enter_getppid

if [ ! -e $TRACING/events/syscalls ] && [ -e $TRACING/kprobe_events ]; then
	TICKS=extpmu:getppid
	[ -e $TRACING/events/extpmu ] || echo "p:extpmu/getppid $(grep -Eom1 \
		'__(arm64|x64)_sys_getppid$' /proc/kallsyms)" >>$TRACING/kprobe_events
fi

# The CPUs whose counters Linux drives.
taskset -p 3 $$ >/dev/null

clear_regions() {
	for folder in "$REGIONS"/*; do
		[ ! -e "$folder" ] || rmdir "$folder"
	done
}

# offset_of SYMBOL: in the workload, whose code has the same offsets as addresses.
offset_of() {
	objdump -t "$APP" | awk -v name="$1" '$NF == name { print "0x" $1 }'
}

# define START END: region 1, between two of the workload's symbols.
define() {
	clear_regions
	mkdir $REGIONS/test
	echo "$APP" | tee $REGIONS/test/start/path >$REGIONS/test/end/path
	offset_of "$1" >$REGIONS/test/start/address
	offset_of "$2" >$REGIONS/test/end/address
	echo 1 >$REGIONS/test/enabled
}

# await COMMAND...
await() {
	until "$@"; do
		sleep 0.02
	done
}

# usual ARG...: extpmu region, from begin to finish.
usual() {
	extpmu region --start "exec:$APP:begin" --end "exec:$APP:finish" "$@"
}
