# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# A cross compiler from the guests' suite, for when this machine's own will not do.

fetch_toolchain() {
	local dir=$1 version=14 libraries loader program

	cd "$dir"
	debian_unpack "$dir" "$GUEST_SUITE" "$(dpkg --print-architecture)" \
		install --download-only -y "gcc-$version-$TRIPLET" "libc6-dev-$DEBIAN_ARCH-cross"

	# Its programs need the newer libc that came with them.
	libraries=$dir/usr/lib/$(dpkg-architecture -qDEB_BUILD_MULTIARCH)
	loader=$(echo "$libraries"/ld-linux*.so.*)
	find usr/bin usr/libexec -type f -executable | while read -r program; do
		patchelf --print-interpreter "$program" >/dev/null 2>&1 || continue
		patchelf --set-interpreter "$loader" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done

	# libc's linker scripts name their parts by absolute path.
	grep -rlI "GROUP.*/usr/$TRIPLET/lib/" "usr/$TRIPLET/lib" |
		xargs sed -i "s|/usr/$TRIPLET/lib/||g"
	mkdir bin
	ln -sr usr/bin/"$TRIPLET"-* bin/
	ln -s "$TRIPLET-gcc-$version" "bin/$TRIPLET-gcc"
}

# use_toolchain: put it first on the PATH, if the architecture needs it.
use_toolchain() {
	local dir

	[[ $TOOLCHAIN == guest ]] || return 0
	dir=$(cached "userland/toolchain-$GUEST_SUITE-$DEBIAN_ARCH-$(recipe fetch_toolchain)" \
		"Downloading Debian's $DEBIAN_ARCH compiler" fetch_toolchain)
	PATH=$dir/bin:$PATH
}
