# SPDX-License-Identifier: GPL-2.0

# rates/PERIOD_US-BUSY_US-EVEN.elf
RATES := $(patsubst %,$(O)/tests/rates/%.elf,50000-400-0 20000-500-0 1000-50-0 \
	1000-300-1)
rate = $(word $(1),$(subst -, ,$(basename $(@F))))
$(RATES): FIRMWARE_FLAGS += -DPERIOD_US=$(call rate,1) -DBUSY_US=$(call rate,2) -DEVEN=$(call rate,3)
$(RATES): firmware/rates.c $(FIRMWARE)
	$(build-firmware)

$(O)/tests/overrun.elf: FIRMWARE_FLAGS += -DLATE_EVERY=100 -DLATE_US=30000
$(O)/tests/overrun.elf: firmware/late.c $(FIRMWARE)
	$(build-firmware)

.PHONY: layouts
layouts:
	$(MAKE) -C tool/layouts O=$(abspath $(O))/tests/layouts CC=$(CC) FIRMWARE_CC=$(CC) \
		OBJCOPY=$(CROSS_COMPILE)objcopy

ifeq ($(ARCH),arm64)
tests: layouts
tests: $(RATES) $(patsubst %,$(O)/tests/%.elf,late overrun)
endif
