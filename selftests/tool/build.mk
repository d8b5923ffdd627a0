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

# tasks/RTOS.elf or tasks/RTOS-VARIANT.elf; firmware/tasks.c explains the variants.
TASKS := $(patsubst %,$(O)/tests/tasks/%.elf,freertos freertos-hook freertos-bare freertos-churn \
	freertos-hang freertos-hostile freertos-smp freertos-second zephyr zephyr-bare zephyr-hook threadx \
	threadx-hook threadx-hostile threadx-smp at-zero/freertos freertos-wait)
tasks-word = $(word $(1),$(subst -, ,$(basename $(@F))))
tasks-hook := -DHOOK
tasks-bare := -DBARE
tasks-churn := -DCHURN
tasks-hang := -DHANG_MS=300
tasks-hostile := -DHOSTILE
tasks-wait := -DWAIT
tasks-smp := -DCPUS=4 -DCPU=3
tasks-second := -DCPUS=2 -DCPU=1
$(O)/tests/tasks/at-zero/%.elf: LINK_ADDRESS := 0
$(TASKS): FIRMWARE_FLAGS += -DRTOS='"rtos/$(call tasks-word,1).h"' $(tasks-$(call tasks-word,2))
$(TASKS): firmware/tasks.c $(wildcard $(VPATH)/firmware/rtos/*.h) $(FIRMWARE)
	$(build-firmware)

# Each pair has one layout, so that a sample with the other's names is in "never_runs".
WORKERS := $(addprefix $(O)/tests/workers/,alpha beta pie alpha.so beta.so)
$(O)/tests/workers/alpha: WORKER_FLAGS := -DFIRST=in_alpha -no-pie
$(O)/tests/workers/beta: WORKER_FLAGS := -DSECOND=in_beta -no-pie
$(O)/tests/workers/pie: WORKER_FLAGS := -DFIRST=in_pie -fpie -pie
$(O)/tests/workers/alpha.so: WORKER_FLAGS := -DFIRST=in_alpha_library -fpic -shared
$(O)/tests/workers/beta.so: WORKER_FLAGS := -DSECOND=in_beta_library -fpic -shared
$(WORKERS): tool/worker.c
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -D_GNU_SOURCE -fno-ipa-icf -fno-toplevel-reorder \
		-Wl,--build-id $(WORKER_FLAGS) -o $@ $<

# calls/framed.elf has call frame information and no frame pointer, and bare.elf the opposite.
CALLS := $(patsubst %,$(O)/tests/calls/%.elf,framed framed-busy bare-busy slow)
$(filter-out %/bare-busy.elf,$(CALLS)): FIRMWARE_FLAGS += -fomit-frame-pointer \
	-fno-asynchronous-unwind-tables -fno-unwind-tables
$(filter %-busy.elf,$(CALLS)): FIRMWARE_FLAGS += -DTURNS=1
$(O)/tests/calls/slow.elf: FIRMWARE_FLAGS += -DTURNS=400000
$(CALLS): firmware/calls.c $(FIRMWARE)
	$(build-firmware)

# hangs/FUNCTION.elf, in which main() calls that function of firmware/hangs.c.
HANGS := $(patsubst %,$(O)/tests/hangs/%.elf,wait_for_flag fault sleep_masked sleep_pending doze \
	work_and_doze wait_with_tick leave_all_to_tick)
$(HANGS): FIRMWARE_FLAGS += -DHANG=$(basename $(@F))
$(HANGS): firmware/hangs.c $(FIRMWARE)
	$(build-firmware)

$(O)/tests/hangs/hangs.c: firmware/hangs.c
	install -D -m 644 $< $@

ifeq ($(ARCH),arm64)
TEST_LIBRARY += tool/terminal.c
tests: $(HANGS) $(O)/tests/hangs/hangs.c
tests: $(CALLS)
tests: $(WORKERS)
tests: layouts $(TASKS)
tests: $(RATES) $(patsubst %,$(O)/tests/%.elf,handler late overrun)
endif
