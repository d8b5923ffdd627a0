# SPDX-License-Identifier: GPL-2.0
#
# Builds what runs inside a guest, into $(O). vm/run and test call this
# with a cross compiler, and with KSELFTEST naming Linux's selftests folder.

O ?= out
CC := $(CROSS_COMPILE)gcc
CFLAGS := -O2 -g -Wall -Werror
# Where board/ and firmware/ are.
VPATH := ../emulator
HEADERS := $(wildcard */*.h ../include/uapi/extpmu/*.h $(VPATH)/*/*.h \
	$(VPATH)/qemu/models/*/*-control.h)

.PHONY: programs tests $(O)/bin/extpmu

TEST_LDLIBS := -lm
# Debian has no libelf for the sh4 guest.
ifneq ($(ARCH),sh)
programs: $(O)/bin/extpmu
TEST_LDLIBS += -lelf
endif
ifeq ($(ARCH),arm64)
programs: $(O)/bin/board $(O)/demo/zlib.elf $(O)/demo/tasks.elf
TEST_LIBRARY := board/board.c
endif

$(O)/bin/extpmu:
	mkdir -p $(O)/objects/tools
	$(MAKE) -C ../tools O=$(abspath $(O))/objects/tools CC=$(CC) CFLAGS='$(CFLAGS)'
	install -D $(O)/objects/tools/extpmu $@

$(O)/bin/board: board/main.c board/board.c $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -lelf

# Firmware. Each function stays whole and apart, so that its share is known.
FIRMWARE := firmware/start.S firmware/firmware.lds $(HEADERS)
LINK_ADDRESS := 0x70000000
FIRMWARE_FLAGS := -fno-inline -fno-ipa-icf -fno-ipa-ra -fno-ipa-sra -fno-ipa-cp

define build-firmware
mkdir -p $(@D)
$(CC) $(CPPFLAGS) $(CFLAGS) -ffreestanding -fno-pie -fno-stack-protector -nostdlib -static \
	$(LDFLAGS) -Wl,--build-id=none,--defsym=LINK_ADDRESS=$(LINK_ADDRESS) \
	-T $(filter %.lds,$^) -o $@ $(filter %.c %.S,$^) $(FIRMWARE_FLAGS)
endef

$(O)/demo/zlib.elf: FIRMWARE_FLAGS := -O3 -DTEXT_FILE='"../LICENSE"' -lz
$(O)/demo/zlib.elf: firmware/zlib.c firmware/libc.c ../LICENSE $(FIRMWARE)
	$(build-firmware)

$(O)/demo/tasks.elf: FIRMWARE_FLAGS += -DRTOS='"rtos/freertos.h"'
$(O)/demo/tasks.elf: firmware/tasks.c firmware/rtos/freertos.h $(FIRMWARE)
	$(build-firmware)

$(O)/tests/%.elf: firmware/%.c $(FIRMWARE)
	$(build-firmware)

$(O)/tests/%.elf: firmware/%.S $(FIRMWARE)
	$(build-firmware)

# Tests: a program for each *_test.c, and each script as it is. A suite's build.mk
# adds to TEST_LIBRARY, and to the programs and tests targets.
SUITES := $(filter-out kselftest_install sh4 vm,$(patsubst %/,%,$(wildcard */)))
TEST_SOURCES := $(wildcard $(SUITES:=/*_test.c))
TEST_SCRIPTS := $(sort $(wildcard lib/*.sh $(SUITES:=/*.sh)))
TEST_LIBRARY += $(wildcard lib/*.c)
TEST_FLAGS := -D_GNU_SOURCE -I../include/uapi -isystem $(KSELFTEST)

include $(wildcard $(SUITES:=/build.mk))

tests: $(addprefix $(O)/tests/,$(TEST_SOURCES:.c=) $(TEST_SCRIPTS))

.SECONDARY:

$(O)/objects/%.o: %.c $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(TEST_FLAGS) $(CFLAGS) -c -o $@ $<

$(O)/objects/library.a: $(patsubst %.c,$(O)/objects/%.o,$(TEST_LIBRARY))
	$(RM) $@
	$(CROSS_COMPILE)ar rcs $@ $^

$(O)/tests/%_test: $(O)/objects/%_test.o $(O)/objects/library.a
	mkdir -p $(@D)
	$(CC) $(LDFLAGS) -s -o $@ $^ $(TEST_LDLIBS)

$(O)/tests/%.sh: %.sh
	install -D $< $@

# kselftest's targets, for a real board.
INSTALL_PATH ?= $(or $(KSFT_INSTALL_PATH),kselftest_install)
KSELFTEST_BUILD = kselftest/build "$(O)" "$(CROSS_COMPILE)" "$(KSELFTEST)"

.PHONY: all install run_tests clean
.DEFAULT_GOAL := all

all:
	@$(KSELFTEST_BUILD)

install:
	@$(KSELFTEST_BUILD) "$(INSTALL_PATH)"

# Linux's runner exits with 0 whatever the results.
run_tests:
	@$(KSELFTEST_BUILD) "$(O)/kselftest"
	@"$(O)/kselftest/run_kselftest.sh" | tee "$(O)/results"
	@grep -q '^ok ' "$(O)/results" && ! grep '^not ok ' "$(O)/results"

clean:
	$(RM) -r $(addprefix "$(O)"/,bin demo kselftest objects results tests)
