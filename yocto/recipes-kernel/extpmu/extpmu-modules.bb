# SPDX-License-Identifier: GPL-2.0

SUMMARY = "perf drivers for counters that Linux cannot use"

require extpmu.inc
inherit module

SRC_URI += "file://Makefile;subdir=extpmu file://Kbuild;subdir=extpmu file://drivers;subdir=extpmu"
MAKE_TARGETS = "modules"
# Otherwise "make clean" would look for the tool, and for a kernel that has no O.
CLEANBROKEN = "1"
