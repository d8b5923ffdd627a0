# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Building and running guests. Sourcing this file loads the rest of this folder.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/common.sh"

VM=$TOP/selftests/vm

# use_arch NAME: from here on, build for and boot that architecture.
# shellcheck disable=SC2034
use_arch() {
	[[ -f $VM/arch/$1.sh ]] ||
		die "there is no '$1' guest: --arch takes one of:" \
			"$(basename -s .sh "$VM"/arch/*.sh | xargs)"
	# What an architecture's file need not say.
	DEFAULT_KERNEL=debian KERNEL_IMAGE=Image KERNEL_MAKE_ARGS=() TOOLCHAIN=host USERLAND=binary
	MAX_COMMAND_LINE=2047
	# shellcheck source=/dev/null
	. "$VM/arch/$1.sh"
	CROSS_MAKE=(make -j "$JOBS" "ARCH=$KERNEL_ARCH" "CROSS_COMPILE=$TRIPLET-")
}

for part in toolchain qemu kernel own-kernel userland source-userland product languages xen plan; do
	# shellcheck source=/dev/null
	. "$VM/lib/$part.sh"
done
use_arch arm64
