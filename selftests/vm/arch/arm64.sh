# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The arm64 guest: a ZCU102 with our models. Every file here defines these names.

KERNEL_ARCH=arm64
DEBIAN_ARCH=arm64
TRIPLET=aarch64-linux-gnu
# What this machine needs beyond BUILD_PACKAGES.
ARCH_PACKAGES=()
# The folders of selftests to build. Empty means all but other guests' own.
TEST_SUITES=
# The options of run that do not apply.
UNSUPPORTED_OPTIONS=(--cpu)

MACHINE=(-M "xlnx-zcu102,secure=on,virtualization=on" -m 2G -smp 4 -dtb board.dtb
	-audio none -global virtio-mmio.force-legacy=false)
KERNEL_CONSOLE=ttyPS0
VIRTIO_SERIAL=virtio-serial-device
VIRTIO_MODULE=virtio_mmio

# arch_qemu: print the path of the emulator.
arch_qemu() {
	qemu_binary aarch64
}

# arch_prepare FOLDER DTS: make the files that MACHINE names. DTS may be empty.
arch_prepare() {
	local dts=${2:-$TOP/dts/qemu/zcu102.dts}

	dtc -i "$TOP/dts" -i "$TOP/dts/qemu" -I dts -O dtb -o "$1/board.dtb" -- "$dts" ||
		die "cannot compile $dts"
}
