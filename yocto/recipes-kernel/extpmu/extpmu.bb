# SPDX-License-Identifier: GPL-2.0

SUMMARY = "Profile firmware cores and code regions with perf"

require extpmu.inc
inherit bash-completion

SRC_URI += "file://tools;subdir=extpmu"
# binutils has libiberty.
DEPENDS = "binutils elfutils zlib zstd"
# From meta-oe.
DEPENDS:append:x86-64 = " capstone"
RDEPENDS:${PN} = "perf"
RRECOMMENDS:${PN} = "extpmu-modules"
# perf is built for one machine.
PACKAGE_ARCH = "${MACHINE_ARCH}"

do_compile() {
	oe_runmake -C tools clean
	oe_runmake -C tools
}

do_install() {
	oe_runmake -C tools install DESTDIR=${D} PREFIX=${prefix}
}
