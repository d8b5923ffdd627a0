# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# The arm64 guest: a ZCU102 with our models. Every file here defines these names.

KERNEL_ARCH=arm64
DEBIAN_ARCH=arm64
TRIPLET=aarch64-linux-gnu
# What this machine needs beyond BUILD_PACKAGES.
ARCH_PACKAGES=()
# The folders of selftests to build. Empty means all but other guests' own.
TEST_SUITES=
# The options of run that do not apply.
UNSUPPORTED_OPTIONS=()

# The kinds of core, as in the model's a53-kinds.c.
ARMV8_0_CORES='cortex-a35 cortex-a53 cortex-a57 cortex-a72'
DYNAMIQ_CORES='cortex-a55 cortex-a76 neoverse-n1'

MACHINE=(-M "xlnx-zcu102,secure=on,virtualization=on" -m 2G -smp 4 -dtb board.dtb
	-audio none -global virtio-mmio.force-legacy=false)
KERNEL_CONSOLE=ttyPS0
VIRTIO_SERIAL=virtio-serial-device
VIRTIO_MODULE=virtio_mmio

# arch_qemu: print the path of the emulator.
arch_qemu() {
	qemu_binary aarch64
}

# choose_cores: set cores to the kind of each of the four, by the option --cpu.
choose_cores() {
	local wanted=${cpu:-cortex-a53} family

	wanted=${wanted,,}
	cores=("${wanted%%+*}" "${wanted%%+*}" "${wanted#*+}" "${wanted#*+}")
	for family in "$ARMV8_0_CORES" "$DYNAMIQ_CORES"; do
		[[ " $family " != *" ${cores[0]} "* || " $family " != *" ${cores[3]} "* ||
			$wanted == *' '* ]] || return 0
	done
	die "--cpu takes one of these, or two from one line joined by +, not '$cpu':" \
		$'\n '"$ARMV8_0_CORES"$'\n '" $DYNAMIQ_CORES"
}

# describe_cores DTB: change what a tree says of its Cortex-A53 cores to fit the chosen ones.
describe_cores() {
	local n node affinity compatible

	for n in 0 1 2 3; do
		affinity=$n
		[[ ${cores[n]} == "${cores[0]}" ]] || affinity=$((0x100 + n - 2))
		[[ $DYNAMIQ_CORES != *${cores[n]}* ]] || affinity=$((n << 8))
		if fdtget -p "$1" "/cpus/cpu@$n" &>/dev/null; then
			fdtput "$1" "/cpus/cpu@$n" reg "$affinity"
			fdtput -ts "$1" "/cpus/cpu@$n" compatible "arm,${cores[n]}"
		fi

		printf -v node /axi/pmu@%x $((0xfec30000 + n * 0x100000))
		compatible=arm,${cores[n]/neoverse-*/armv8}-external-pmu
		[[ $(fdtget -d '' "$1" "$node" compatible) != arm,cortex-a53-external-pmu ]] ||
			fdtput -ts "$1" "$node" compatible "$compatible"
	done
	[[ $(fdtget -d '' "$1" /pmu compatible) != arm,cortex-a53-pmu ]] ||
		fdtput -ts "$1" /pmu compatible "arm,${cores[0]}-pmu"
}

# arch_prepare FOLDER DTS: make the files that MACHINE names. DTS may be empty.
arch_prepare() {
	local dts=${2:-$TOP/dts/qemu/zcu102.dts} cores

	# Otherwise, freeing one test's buffers can keep interrupts off for 1 ms of the next.
	append=" sysctl.vm.percpu_pagelist_high_fraction=10000$append"
	choose_cores
	dtc -i "$TOP/dts" -i "$TOP/dts/qemu" -I dts -O dtb -o "$1/board.dtb" -- "$dts" ||
		die "cannot compile $dts"
	[[ $cpu ]] || return 0
	describe_cores "$1/board.dtb"
	MACHINE+=(-M "cores=$(IFS=+ && echo "${cores[*]}")")
}
