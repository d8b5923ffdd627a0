# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache of downloads and builds, which all clones share.

CACHE=$(realpath -m "${EXTPMU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/extpmu}")
[[ $CACHE != *[[:space:]:,]* ]] ||
	die "Linux and QEMU cannot be built in '$CACHE': set EXTPMU_CACHE to a" \
		"path without spaces, colons or commas"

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
