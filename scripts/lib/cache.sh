# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Messages and the build cache. Sourcing this file loads the whole library.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
VM=$TOP/selftests/vm
CACHE=$(realpath -m "${EXTPMU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/extpmu}")
# shellcheck disable=SC2034 # the parts below use it
JOBS=$(nproc)

# The builds below are complete in themselves: a calling make's flags and a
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

# digest PATH...: a short hash of the names and contents of all files there.
digest() {
	local path

	for path; do
		(cd "$(dirname "$path")" &&
			find "$(basename "$path")" -type f -print0 | LC_ALL=C sort -z |
			xargs -0 sha256sum)
	done | digest_text
}

digest_text() {
	sha256sum | cut -c1-16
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

# cached NAME TITLE FUNCTION [ARG]...: print the path of the cache folder NAME,
# after calling "FUNCTION FOLDER ARG..." to fill it if that has yet to succeed.
# NAME must hold a digest of everything that FUNCTION depends on.
cached() {
	local dir=$CACHE/$1 title=$2 fill=$3
	shift 3

	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$(dirname "$dir")"
		(
			flock 9
			[[ ! -e $dir/.complete ]] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			step "$title" "$fill" "$dir" "$@"
			touch "$dir/.complete"
		) 9>"$dir.lock" >&2
	fi
	printf '%s\n' "$dir"
}

# recipe FUNCTION...: a digest of those functions, for the name of their result.
recipe() {
	declare -f "$@" | digest_text
}

# sync_tree FROM TO: copy what differs, so that make and ninja redo no more.
sync_tree() {
	rsync --recursive --links --perms --checksum "$@"
}

# use_arch NAME: from here on, build for and boot that architecture.
# shellcheck disable=SC2034
use_arch() {
	[[ -f $VM/arch/$1.sh ]] ||
		die "there is no '$1' guest: --arch takes one of:" \
			"$(basename -s .sh "$VM"/arch/*.sh | xargs)"
	# What an architecture's file need not say.
	DEFAULT_KERNEL=debian KERNEL_IMAGE=Image KERNEL_MAKE_ARGS=() TOOLCHAIN=host USERLAND=binary
	# shellcheck source=/dev/null
	. "$VM/arch/$1.sh"
	CROSS_MAKE=(make -j "$JOBS" "ARCH=$KERNEL_ARCH" "CROSS_COMPILE=$TRIPLET-")
}

[[ $CACHE != *[[:space:]:,]* ]] ||
	die "Linux and QEMU cannot be built in '$CACHE': set EXTPMU_CACHE to a" \
		"path without spaces, colons or commas"

for part in host debian toolchain qemu kernel own-kernel userland source-userland product \
	xen plan; do
	# shellcheck source=/dev/null
	. "$VM/lib/$part.sh"
done
use_arch arm64
