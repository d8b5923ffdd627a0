# SPDX-License-Identifier: GPL-2.0

TEST_LIBRARY += a53/batches.c a53/halts.c a53/kinds.c a53/linux.c a53/reads.c a53/rig.c

# Builds of one program, all under one file name.
SHARES := $(patsubst %,$(O)/tests/%/shares.elf,at-zero at-top swapped build-id stripped)
$(O)/tests/at-zero/shares.elf: LINK_ADDRESS := 0
$(O)/tests/at-top/shares.elf: LINK_ADDRESS := 0xffffffff00000000
$(O)/tests/swapped/shares.elf: FIRMWARE_FLAGS += -DSHARE_OF_FIRST=20 -falign-functions=256
$(O)/tests/build-id/shares.elf: FIRMWARE_FLAGS += -Wl,--build-id=sha1
$(O)/tests/stripped/shares.elf: FIRMWARE_FLAGS += -s
$(SHARES): firmware/shares.c $(FIRMWARE)
	$(build-firmware)

# 32-bit firmware, entered in Arm or in Thumb state.
AARCH32 := $(patsubst %,$(O)/tests/%/aarch32.elf,arm thumb)
$(O)/tests/arm/aarch32.elf: ENTRY := _start
$(O)/tests/thumb/aarch32.elf: ENTRY := thumb_start
$(AARCH32): $(O)/objects/aarch32.o
	mkdir -p $(@D)
	arm-none-eabi-ld -Ttext=$(LINK_ADDRESS) -e $(ENTRY) -o $@ $<

$(O)/objects/aarch32.o: firmware/aarch32.S
	mkdir -p $(@D)
	$(CC) -E -o $(@:.o=.s) $<
	arm-none-eabi-as -g -o $@ $(@:.o=.s)

tests: $(AARCH32) $(SHARES) $(O)/tests/checksum.elf
tests: $(patsubst %,$(O)/tests/%.elf,bursts control locked phases rig roaming shares)

A53_PROGRAMS := $(patsubst %,$(O)/tests/a53/%,abort-in-halt stimulus)
tests: $(A53_PROGRAMS)
$(A53_PROGRAMS): $(O)/tests/%: $(O)/objects/%.o $(O)/objects/library.a
	mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lelf
