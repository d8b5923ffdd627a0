# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The x86-64 guest: a PC with two Pentium 4 CPUs, whose counters are our model.

KERNEL_ARCH=x86_64
KERNEL_IMAGE=bzImage
DEBIAN_ARCH=amd64
TRIPLET=x86_64-linux-gnu
ARCH_PACKAGES=(libpfm4-dev)
[[ $HOSTTYPE == x86_64 ]] || ARCH_PACKAGES+=(gcc-x86-64-linux-gnu libc6-dev-amd64-cross)
TEST_SUITES="netburst outside pmu region stress"
UNSUPPORTED_OPTIONS=(--dts --firmware --firmware-el --xen --xen-guest)

# One host thread: with two, this guest has crashed in code that ftrace was patching.
MACHINE=(-M pc -accel "tcg,thread=single" -m 1G -L firmware/seabios -L firmware/qemu)
KERNEL_CONSOLE=ttyS0
VIRTIO_SERIAL=virtio-serial-pci
VIRTIO_MODULE=virtio_pci

arch_qemu() {
	qemu_binary x86_64
}

# Debian's QEMU source comes without firmware, and its perf without libpfm4.
fetch_pc_packages() {
	debian_unpack "$1" "$GUEST_SUITE" "$DEBIAN_ARCH" download seabios qemu-system-data libpfm4
}

# unpack_kernel FOLDER KERNEL: the guest itself would take many seconds over XZ.
unpack_kernel() {
	local setup_sectors offset length

	read -r setup_sectors < <(od -An -tu1 -j $((0x1f1)) -N1 "$2/Image")
	read -r offset length < <(od -An -tu4 --endian=little -j $((0x248)) -N8 "$2/Image")
	dd if="$2/Image" bs=1M iflag=skip_bytes,count_bytes count="$length" \
		skip=$(((setup_sectors + 1) * 512 + offset)) | xz -d --single-stream >"$1/Image"
	cp -r "$2/modules" "$1"
}

# shellcheck disable=SC2154 # run sets cpu and icount
arch_prepare() {
	local packages

	packages=$(cached "qemu/pc-$GUEST_SUITE-$(recipe fetch_pc_packages)" \
		"Downloading the PC's firmware and libpfm4" fetch_pc_packages)
	install -D -t "$1/root/usr/lib" "$packages/usr/lib/$TRIPLET/libpfm.so.4"
	ln -s "$packages/usr/share" "$1/firmware"

	# Through its PVH entry, QEMU can start a kernel's ELF file.
	if (($(grep -cxE 'CONFIG_(KERNEL_XZ|PVH)=y' "$kernel/build/.config") == 2)); then
		kernel=$(cached "linux/unpacked-$(recipe unpack_kernel)-$(digest "$kernel/Image")" \
			"Unpacking the kernel" unpack_kernel "$kernel")
	fi

	# kvm64 has the CPUID of a late Pentium 4.
	case ${cpu:-pentium4} in
	pentium4) MACHINE+=(-cpu kvm64 -device netburst -smp "2,sockets=2") ;;
	pentium4-ht) MACHINE+=(-cpu kvm64 -device netburst -smp "2,threads=2") ;;
	*) MACHINE+=(-cpu "$cpu" -smp 2) ;;
	esac

	# The watchdog would hold the only counter for cycles. The other saves time:
	# page-table isolation empties QEMU's TLB at each system call.
	append=" nmi_watchdog=0 mitigations=off$append"
	# Under -icount the TSC counts ns, and measuring that is slow.
	((!${#icount[@]})) || append=" tsc_early_khz=1000000$append"
}
