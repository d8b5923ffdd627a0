# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Messages and quiet steps. Sourcing this file loads the rest of this folder.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034 # the callers use it
JOBS=$(nproc)

# Our builds are complete in themselves: a calling make's flags and a
# cross-compiling user's environment must not reach them.
unset MAKEFLAGS MFLAGS MAKELEVEL ARCH CROSS_COMPILE KDIR KERNEL_SRC CC CFLAGS LDFLAGS

say() {
	printf 'extpmu: %s\n' "$*" >&2
}

die() {
	say "$@"
	# Unlike any status that a guest's command is likely to give.
	exit 125
}

# step TITLE COMMAND...: run quietly, with a sign of life every 15 seconds.
step() {
	local title=$1 log ticker status=0
	shift

	log=$(mktemp)
	say "$title"
	show_progress "$title" "$log" "$BASHPID" &
	ticker=$!
	# A job, because a command that is tested directly would ignore set -e.
	(trap - INT QUIT; "$@") >"$log" 2>&1 </dev/null &
	wait $! || status=$?
	kill "$ticker"
	if ((status)); then
		tail -n 40 "$log" >&2
		die "$title: failed; the whole log is $log"
	fi
	rm "$log"
}

show_progress() {
	local title=$1 log=$2 parent=$3 start=$SECONDS

	while sleep 15 >&- 2>&- 9>&- && [[ -d /proc/$parent ]]; do
		say "$title ($((SECONDS - start)) s): $(tail -n 1 "$log" | cut -c1-60)"
	done >&2
}

for part in cache host debian root; do
	# shellcheck source=/dev/null
	. "$TOP/scripts/lib/$part.sh"
done
