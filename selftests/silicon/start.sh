#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Replays the U-Boot commands of Documentation/board.rst, as the register writes and
# calls that U-Boot makes of them. U-Boot's numbers are hexadecimal.
# shellcheck disable=SC2317 # the manual's commands call these functions

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

RVBARADDR0=0xfd5c0040
RST_FPD_APU=0xfd1a0104
DEBUG_FRAME=0xfef10000

[ -d /sys/module/stand_ins ] || insmod "$TESTS/../stand_ins.ko"

# load INTERFACE DEVICE ADDRESS FILE
load() {
	board load "$3" "$4"
}

# The emulator has no caches.
dcache() {
	equal "dcache's argument" "$*" flush
}

smc() {
	echo "$*" >/sys/module/stand_ins/parameters/smc
}

# setexpr NAME *ADDRESS OPERATOR VALUE
setexpr() {
	expression="$(devmem "${2#\*}") $3 0x${4#0x}"
	# shellcheck disable=SC2004 # it is no number
	export "$1=$(printf %x $(($expression)))"
}

mw() {
	devmem "$1" 32 "0x${2#0x}"
}

# cpu NUMBER release ADDRESS
cpu() {
	devmem $((RVBARADDR0 + 8 * $1 + 4)) 32 $(($3 >> 32))
	devmem $((RVBARADDR0 + 8 * $1)) 32 $(($3 & 0xffffffff))
	devmem $RST_FPD_APU 32 $(($(devmem $RST_FPD_APU) & ~(1 << $1)))
}

power_on_the_board() {
	board 'do' power-off
	equal "core 3's resets" $(($(devmem $RST_FPD_APU) & 0x2008)) $((0x2008))
	# So that the last test's firmware cannot stand in for this one's.
	devmem 0x70000000 32 0
	cp "$TESTS/control.bin" firmware.bin
	cp "$TESTS/enter-el1.bin" .
}

# replay N: the manual's Nth block of U-Boot commands.
replay() {
	power_on_the_board
	awk -v wanted="$1" '{ command = sub(/^ *ZynqMP> /, "") }
		command && !before { block++ } command && block == wanted; { before = command }' \
		"$TESTS/../board.rst" | tee commands
	has commands firmware.bin
	# shellcheck source=/dev/null
	. ./commands
}

# expect_running STATE: the top three bits of EDVIDSR, which are Non-secure, EL2 and EL3.
expect_running() {
	interrupts=$(board total 0x86)
	sleep 0.01
	[ "$(board total 0x86)" -ge $((interrupts + 10)) ] || fail "the firmware's timer stands still"
	extpmu status >report
	has report 'a53_pmu_3: ready'
	devmem $((DEBUG_FRAME + 0xfb0)) 32 0xc5acce55
	equal "the PC's page" $(($(devmem $((DEBUG_FRAME + 0xa0))) >> 16)) $((0x7000))
	equal "the state" $(($(devmem $((DEBUG_FRAME + 0xa8))) >> 29)) "$1"
	board 'do' power-off
}

psci_starts_it_at_el2() {
	replay 1
	expect_running 6
}

the_stub_takes_it_on_to_el1() {
	replay 2
	expect_running 4
}

clearing_both_resets_starts_it_at_el3() {
	replay 3
	expect_running 1
}

a_bare_release_does_not_start_it() {
	power_on_the_board
	load mmc 0 0x70000000 firmware.bin
	instructions=$(board total 0x08)
	cpu 3 release 0x70000000
	sleep 0.01
	equal "the instructions" "$(board total 0x08)" "$instructions"
	fails_with 'a53_pmu_3: waiting' extpmu status
	has refusal RST_FPD_APU
}

run_tests psci_starts_it_at_el2 the_stub_takes_it_on_to_el1 clearing_both_resets_starts_it_at_el3 \
	a_bare_release_does_not_start_it
