# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's Xen under the arm64 guest, which becomes its dom0.

fetch_xen() {
	debian_unpack "$1/debian" "$2" arm64 download "xen-hypervisor-$3-arm64"
	mv "$1/debian/boot/xen-$3-arm64" "$1/Image"
	rm -r "$1/debian"
}

# xen_image VERSION: print the path of the hypervisor.
xen_image() {
	local suite=trixie dir

	[[ $1 != 4.17 ]] || suite=bookworm
	dir=$(cached "xen/$1-$(recipe fetch_xen)" "Downloading Xen $1" fetch_xen "$suite" "$1")
	printf '%s\n' "$dir/Image"
}

check_xen_guest() {
	[[ -f $1 && -r $1 ]] || die "cannot read $1"
	cmp -s -i 56:0 -n 4 -- "$1" <(printf ARMd) ||
		die "Xen cannot start $1, because it has no arm64 Image header"
}

# add_xen_module FOLDER NODE KIND FILE: append FILE to FOLDER/Image, and tell Xen where.
add_xen_module() {
	local image=$1/Image tree=$1/board.dtb node=$2 load_address=$((2 << 20)) address

	# Also leaves room for Xen's zeroed data, which its file lacks.
	truncate --size %2M "$image"
	address=$((load_address + $(stat -c %s "$image")))
	cat -- "$4" >>"$image"
	fdtput -p -t s "$tree" "$node" compatible "multiboot,$3" multiboot,module
	fdtput "$tree" "${node%/*}" '#address-cells' 1
	fdtput "$tree" "${node%/*}" '#size-cells' 1
	fdtput -t u "$tree" "$node" reg "$address" "$(stat -L -c %s -- "$4")"
}

# pack_xen FOLDER XEN LINUX [GUEST]: write FOLDER/Image, and complete FOLDER/board.dtb.
# Our QEMU loads only a kernel and an initramfs, so one file carries all three.
pack_xen() {
	local folder=$1 guest=${4:-}

	cp "$2" "$folder/Image"
	add_xen_module "$folder" /chosen/dom0 kernel "$3"
	if [[ $guest ]]; then
		dtc -q -o "$folder/guest.dtb" "$VM/xen/guest.dts"
		add_xen_module "$folder" /chosen/guest/kernel kernel "$guest"
		add_xen_module "$folder" /chosen/guest/devices device-tree "$folder/guest.dtb"
	else
		fdtput -r "$folder/board.dtb" /chosen/guest
	fi
	# QEMU puts the initramfs at 128 MiB.
	(($(stat -c %s "$folder/Image") <= 126 << 20)) || die "$guest is too large for this board"
}
