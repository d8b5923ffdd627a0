# SPDX-License-Identifier: GPL-2.0

LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://LICENSE;md5=b234ee4d69f5fce4486a80fdaf4a4263"

# The source is the checkout that holds this layer.
FILESEXTRAPATHS:prepend := "${THISDIR}/../../..:"
SRC_URI = "file://LICENSE;subdir=extpmu file://include;subdir=extpmu"
# Yocto 5.0 and earlier have no UNPACKDIR.
S = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/extpmu"
