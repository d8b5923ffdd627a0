# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The sh4 guest: an R2D-PLUS board with our model. Debian has no binaries for it.

KERNEL_ARCH="sh"
DEBIAN_ARCH=sh4
TRIPLET=sh4-linux-gnu
ARCH_PACKAGES=(patchelf)
TEST_SUITES="pmu sh4 stress"
UNSUPPORTED_OPTIONS=(--firmware --firmware-el --xen --xen-guest --old-perf --new-perf)

DEFAULT_KERNEL=6.12
# zImage would lose the pointer to the device tree.
KERNEL_IMAGE=vmlinux.bin
# Links in mainline's driver, as on a Dreamcast. --cpu sh7750 activates it.
KERNEL_MAKE_ARGS=(perf-y=perf_event.o)
# Debian 12's compiler for sh4 drops comparisons with zero.
TOOLCHAIN=guest
USERLAND=source

# The console is the second serial port.
MACHINE=(-M r2d -dtb board.dtb -serial null)
MAX_COMMAND_LINE=255
KERNEL_CONSOLE=ttySC1
VIRTIO_SERIAL=virtio-serial-pci

arch_qemu() {
	qemu_binary sh4
}

# shellcheck disable=SC2154 # run sets cpu
arch_prepare() {
	local dts=${2:-$TOP/dts/qemu/r2d.dts}

	dtc -i "$TOP/dts/qemu" -I dts -O dtb -o "$1/board.dtb" -- "$dts" || die "cannot compile $dts"

	case ${cpu:-sh7751r} in
	sh7751r) append=" extpmu_sh4.force=1$append" ;;
	sh7750) MACHINE+=(-global sh4-pmu.pvr=0x205) ;;
	*) die "the sh4 guest has no '$cpu' CPU: choose sh7751r or sh7750" ;;
	esac
}
