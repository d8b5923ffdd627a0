# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# The programs that every guest takes from Debian, unmodified.

# copy_libraries FROM TO FILE: copy the shared libraries that FILE needs.
copy_libraries() {
	local from=$1 to=$2 library

	for library in $("$TRIPLET-objdump" -p "$3" | awk '$1 == "NEEDED" { print $2 }'); do
		[[ ! -e $to/$library ]] || continue
		cp -L "$from/$library" "$to/"
		copy_libraries "$from" "$to" "$from/$library"
	done
}

# pack FOLDER: write it as an initramfs. The kernel unpacks a row of these.
pack() {
	# Even the digits of a date change how many instructions the guest takes to unpack it.
	find "$1" -exec touch -h -d 2025-01-01Z {} +
	(cd "$1" && find . | LC_ALL=C sort | cpio --quiet -o -H newc -R 0:0 --reproducible)
}

fetch_userland() {
	local dir=$1 program

	cd "$dir"
	debian_unpack "$dir/debian" "$GUEST_SUITE" "$DEBIAN_ARCH" install --download-only -y \
		linux-perf busybox-static binutils
	# Debian 12's packages still have files outside /usr.
	[[ ! -d debian/bin ]] || cp -a debian/{bin,lib} debian/usr/
	mkdir -p root/{dev,etc,proc,root,sys,tmp,usr/{bin,lib}}
	chmod 1777 root/tmp
	ln -s usr/bin usr/lib root/
	ln -s usr/lib root/lib64
	printf 'root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n' >root/etc/passwd

	# perf annotate and perf report's source lines need the last two.
	for program in busybox perf objdump addr2line; do
		cp -L "debian/usr/bin/$program" root/usr/bin/
		copy_libraries "debian/usr/lib/$TRIPLET" root/usr/lib "root/usr/bin/$program"
	done
	ln -s busybox root/usr/bin/sh
	pack root >initramfs
	rm -r debian root

	debian_unpack "$dir/sdk" "$GUEST_SUITE" "$DEBIAN_ARCH" download \
		libdw-dev libelf-dev '?name(^libdw1) !?virtual' '?name(^libelf1) !?virtual' \
		libiberty-dev libzstd-dev libzstd1 zlib1g-dev
}

# The tool links the static library, so that the initramfs stays as it is.
add_capstone() {
	cp -al "$2/initramfs" "$2/sdk" "$1"
	debian_unpack "$1/debian" "$GUEST_SUITE" "$DEBIAN_ARCH" download libcapstone-dev
	cp -r "$1/debian/usr/include/capstone" "$1/sdk/usr/include/"
	cp "$1/debian/usr/lib/$TRIPLET/libcapstone.a" "$1/sdk/usr/lib/$TRIPLET/"
	rm -r "$1/debian"
}

# guest_userland: print a folder with an initramfs and, in sdk, libraries to link with.
guest_userland() {
	local key dir

	if [[ $USERLAND == source ]]; then
		source_userland
		return
	fi
	key=$(recipe fetch_userland copy_libraries pack)
	dir=$(cached "userland/$GUEST_SUITE-$DEBIAN_ARCH-$key" \
		"Downloading Debian's $DEBIAN_ARCH perf, busybox and zlib" fetch_userland) || return
	[[ $DEBIAN_ARCH == amd64 ]] || { echo "$dir" && return; }
	cached "userland/${dir##*/}-$(recipe add_capstone)" "Downloading Debian's Capstone" \
		add_capstone "$dir"
}

add_new_perf() {
	debian_unpack "$1/debian" "$GUEST_SUITE-backports" "$DEBIAN_ARCH" download linux-perf
	install -D -t "$1/root/usr/bin" "$1/debian/usr/bin/perf"
	{ cat "$2/initramfs" && pack "$1/root"; } >"$1/initramfs"
	rm -r "$1"/{debian,root}
}

# with_new_perf USERLAND: print a folder whose initramfs has the newest perf in Debian.
with_new_perf() {
	cached "userland/${1##*/}-$(recipe add_new_perf)" "Downloading Debian's newest perf" \
		add_new_perf "$1"
}

remove_perf() {
	mkdir "$1/root"
	cd "$1/root"
	cpio --quiet -idm <"$2/initramfs"
	rm usr/bin/{perf,objdump,addr2line}
	find usr/lib -type f -regextype egrep \
		! -regex '.*/(ld-.*|lib(bz2|c|dw|elf|lzma|m|z|zstd)\.so.*)' -delete
	pack . >../initramfs
	rm -r "$1/root"
}

# without_perf USERLAND: print a folder whose initramfs is a tenth of the size.
without_perf() {
	cached "userland/${1##*/}-$(recipe remove_perf)" "Packing a guest without perf" \
		remove_perf "$1"
}
