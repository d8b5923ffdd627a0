# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# The Debian system of a board, with nothing of ours in it.

# shellcheck source=selftests/vm/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/lib/common.sh"

# What the packages' own scripts would have done, as far as it matters here.
configure_root() {
	local compiler

	mkdir -p usr/local/{bin,share}
	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
	# Both routes find ccache first.
	for compiler in usr/bin/gcc usr/bin/*gcc-[0-9]*; do
		ln -s /usr/bin/ccache "usr/local/bin/${compiler##*/}"
	done
	ln -s mawk usr/bin/awk
	ln -s gcc usr/bin/cc
	ln -s which.debianutils usr/bin/which
	/sbin/depmod -b . "$1"
}

# The system lives in the guest's memory, and depmod there reads every module.
shrink_root() {
	rm -rf boot/* usr/share/{doc,info,locale,man}/* usr/bin/*lto-dump* \
		usr/lib/linux-image-* usr/lib/"$TRIPLET"/{gconv,lib*san.so*} usr/lib/udev/hwdb.d
	find usr/lib usr/libexec \( -name lto1 -o -name 'lib*san.a' \
		-o -name '*.ko*' -path '*/modules/*' ! -name 'configfs.ko*' \) -delete
}

build_debian_system() {
	local dir=$1 release=$2

	unpack_root "$dir/root/debian" "$DEBIAN_ARCH" '?essential' usr-is-merged mawk udev \
		"linux-image-$release" "linux-headers-$release" dkms gcc linux-perf git \
		ccache device-tree-compiler libcapstone-dev libdw-dev libelf-dev libiberty-dev \
		libzstd-dev zlib1g-dev
	(cd "$dir/root/debian" && shrink_root && configure_root "$release")
	pack "$dir/root" >"$dir/initramfs"
	rm -rf "$dir/root"
}

# debian_system: print the path of an initramfs that holds it, as /debian.
debian_system() {
	local kernel release key dir

	kernel=$(guest_kernel debian)
	release=$(cut -d'"' -f2 "$kernel/build/include/generated/utsrelease.h")
	key=$(recipe build_debian_system shrink_root configure_root unpack_root record_package)
	dir=$(cached "root/system-$release-$key" "Downloading a Debian $DEBIAN_ARCH system" \
		build_debian_system "$release")
	printf '%s\n' "$dir/initramfs"
}

# in_debian [run's options] -- COMMAND...: as vm/run, but inside that system.
in_debian() {
	local system options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	system=$(debian_system)
	"$VM/run" --build-only
	# On a busy host, unpacking this much looks like a hang to the kernel's watchdogs.
	options+=(--append 'initramfs_async=0 nosoftlockup rcupdate.rcu_cpu_stall_suppress=1')
	"$VM/run" --initramfs "$system" --add "$TOP/selftests/install/enter-debian" \
		"${options[@]}" -- ./enter-debian "$(date +%s)" "${@:2}"
}
