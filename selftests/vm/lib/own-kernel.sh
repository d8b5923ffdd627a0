# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Guest kernels from a source tree of the user's, which is only ever read.

SPECIAL_CHARACTER=$'[][;:=#%$&|<>()*?\\`"\']'

# check_kernel_source FOLDER: refuse at once what would fail minutes into a build.
check_kernel_source() {
	local source=$1 version leftover

	[[ -f $source/Makefile && -f $source/Kconfig && -f $source/init/main.c ]] ||
		die "'$source' is not the top folder of a Linux source tree:" \
			"it needs Makefile, Kconfig and init/main.c"
	# Kbuild hands the path to make and to the shell without quoting it.
	[[ $source != *[[:space:]]* ]] ||
		die "Linux cannot be built from '$source', because that path has a space"
	[[ ! $source =~ $SPECIAL_CHARACTER ]] ||
		die "Linux cannot be built from '$source', because that path has '${BASH_REMATCH[0]}'"

	version=$(sed -En 's/^(VERSION|PATCHLEVEL) *= *([0-9]+).*/\2/p' "$source/Makefile" | paste -sd.)
	sort -CV <<<$'6.1\n'"$version" ||
		die "extpmu needs Linux 6.1 or later, but '$source' is ${version:-of no known version}"

	# Kbuild would take these for the files of our own build.
	for leftover in "$source"/{.config,include/config,arch/*/include/generated}; do
		[[ ! -e $leftover ]] ||
			die "'$source' is not clean, since it has ${leftover#"$source"/}. Use a" \
				"fresh copy, or save its .config and run 'make mrproper' there"
	done
}

# source_files SOURCE [FIND_EXPRESSION]...
source_files() {
	find "$1" -name .git -prune -o ! -type d "${@:2}"
}

# build_own_kernel FOLDER SOURCE CONFIG: every state of SOURCE shares one set of objects.
build_own_kernel() {
	local dir=$1 source=$2 objects=${1%-*}.objects earlier

	exec 8>"$objects.lock"
	flock 8
	# Their objects are about to change.
	for earlier in "${dir%-*}"-*/; do
		[[ $earlier == "$dir/" ]] || rm -rf "$earlier"
	done
	# make would overlook a file that has arrived with an old date, as from an archive.
	if [[ -e $objects/began && $(source_files "$source" -cnewer "$objects/began" \
		! -newer "$objects/began" -print -quit) ]]; then
		rm -r "$objects"
	fi
	mkdir -p "$objects"
	touch "$objects/began"
	PYTHONDONTWRITEBYTECODE=1 build_kernel_with "$objects" "$@"
}

# own_kernel SOURCE CONFIG: print the folder of a kernel built from SOURCE as it is now.
own_kernel() {
	local source=$1 config=$2 state

	state=$({ source_files "$source" -printf '%P %s %C@\n' | LC_ALL=C sort && cat "$config"; } |
		digest_text)
	cached "linux/own-$KERNEL_ARCH-$(digest_text <<<"$source")-$state" \
		"Building Linux ($source)" build_own_kernel "$source" "$config"
}
