# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What this suite's tests on the host share.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

TOP=$(dirname "$TESTS")
unset MAKEFLAGS MFLAGS MAKELEVEL
export ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-

# dkms_modules KERNEL_TREE: the modules that dkms.conf promises for it.
# shellcheck disable=SC2034 # DKMS sets these
dkms_modules() (
	dkms_tree=$PWD/dkms kernelver=release arch=aarch64 kernel_source_dir=$1
	# shellcheck source=/dev/null
	. "$TOP/dkms.conf"
	echo "${BUILT_MODULE_NAME[@]}"
)
