# SPDX-License-Identifier: GPL-2.0-or-later
# The devices of the arm64 board. A change here rebuilds nearly all of QEMU.
CONFIG_XLNX_ZYNQMP_ARM=y
CONFIG_OR_IRQ=y
CONFIG_UNIMP=y
CONFIG_VIRTIO_MMIO=y
CONFIG_VIRTIO_SERIAL=y
