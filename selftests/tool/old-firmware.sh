# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests on the recordings in unit/recordings/: ELF files that fit them, and edits.

# make_old_firmware FILE PREFIX [LINK ADDRESS]: each function's name starts with PREFIX.
make_old_firmware() {
	local function

	for function in idle:0x24 filter:0x60 actuate:0x5c recalibrate:0x80 main:0x8c; do
		printf '.type %s, %%function; %s: .fill %s / 4, 4, 0xd503201f; .size %s, . - %s\n' \
			"$2${function%:*}"{,} "${function#*:}" "$2${function%:*}"{,}
	done >firmware.s
	aarch64-linux-gnu-gcc -g -nostdlib -static -Wl,-e0,--build-id=none \
		-Wl,-Ttext="${3:-0x70003000}" -o "$1" firmware.s
}

# header_word FILE OFFSET
header_word() {
	od -An -td8 -j"$2" -N8 "$1" | tr -d ' '
}

# Offsets in perf.data's header.
# shellcheck disable=SC2034
ATTR_SIZE=16 ATTRS_OFFSET=24 DATA_OFFSET=40 DATA_SIZE=48

# unfinish FILE: as perf leaves it when it is killed.
unfinish() {
	truncate -s $(($(header_word "$1" $DATA_OFFSET) + $(header_word "$1" $DATA_SIZE))) "$1"
	dd if=/dev/zero of="$1" bs=1 seek=$DATA_SIZE count=8 conv=notrunc status=none
}
