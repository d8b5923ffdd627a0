# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The x86-64 guest: a PC in Debian's own QEMU, with watchpoints but no counters.

KERNEL_ARCH=x86_64
DEBIAN_ARCH=amd64
TRIPLET=x86_64-linux-gnu
ARCH_PACKAGES=(qemu-system-x86)
[[ $HOSTTYPE == x86_64 ]] || ARCH_PACKAGES+=(gcc-x86-64-linux-gnu libc6-dev-amd64-cross)
TEST_SUITES="pmu region"
# With -icount and two CPUs, QEMU 7.2 hangs before the kernel prints anything.
UNSUPPORTED_OPTIONS=(--dts --firmware --firmware-el --icount --cpu)

# One host thread: with two, this guest has crashed in code that ftrace was patching.
MACHINE=(-M pc -accel "tcg,thread=single" -m 1G -smp 2)
KERNEL_CONSOLE=ttyS0
VIRTIO_SERIAL=virtio-serial-pci
VIRTIO_MODULE=virtio_pci

arch_qemu() {
	command -v qemu-system-x86_64
}

arch_prepare() {
	:
}
