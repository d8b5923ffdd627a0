# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For a guest whose CPU 2 is isolated.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

WORKERS=$TESTS/workers
INST_RETIRED=0x08

echo -1 >/proc/sys/kernel/sched_rt_runtime_us
# Linux itself visits a CPU each second, for its statistics of memory. One visit is already due.
echo 1000 >/proc/sys/vm/stat_interval
sleep 1.1

# disturbance CORE COMMAND...: sets what the model saw that core take and run meanwhile.
disturbance() {
	core=$1
	shift
	interrupts=$(board --core "$core" tally interrupts)
	instructions=$(board --core "$core" total $INST_RETIRED)
	"$@" >output 2>&1 || fail "$*: $(cat output)"
	interrupts=$(($(board --core "$core" tally interrupts) - interrupts))
	instructions=$(($(board --core "$core" total $INST_RETIRED) - instructions))
}

# Sets $poller, which ends with the test.
start_poller() {
	"$WORKERS/pie" poll work 20000 &
	poller=$!
	trap 'kill $poller; wait' EXIT
	# Until its tick has stopped.
	sleep 0.03
}
