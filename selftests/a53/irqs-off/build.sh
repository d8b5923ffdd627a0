# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

build_irqs_off() {
	"${CROSS_MAKE[@]}" -C "$2/build" M="$PWD/selftests/a53/irqs-off" modules
	aarch64-linux-gnu-strip --strip-debug -o "$1/irqs_off.ko" selftests/a53/irqs-off/irqs_off.ko
}

# Prints the path of irqs_off.ko, built for Debian's kernel.
irqs_off_module() {
	local kernel dir

	kernel=$(guest_kernel debian)
	dir=$(product irqs-off "Building a workload module" build_irqs_off "$kernel" \
		selftests/a53/irqs-off)
	printf '%s\n' "$dir/irqs_off.ko"
}
