# SPDX-License-Identifier: GPL-2.0-or-later
# The devices of the sh4 board. A change here rebuilds nearly all of QEMU.
CONFIG_R2D=y
CONFIG_USB_HID=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_SERIAL=y
