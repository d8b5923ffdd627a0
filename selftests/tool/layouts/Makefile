# SPDX-License-Identifier: GPL-2.0
#
# Builds the images for ../layouts.sh into $(O). Each has a linker script of its own.

FIRMWARE_CC := aarch64-linux-gnu-gcc
OBJCOPY := aarch64-linux-gnu-objcopy
COMMON := -O2 -g -ffreestanding -fno-pie -nostdlib -static -fno-asynchronous-unwind-tables \
	-fno-unwind-tables -fno-ipa-cp -Wl,--build-id=none,--no-warn-rwx-segments,-z,max-page-size=16

TEXT = .text : { *(.text.start) *(.text*) }
DATA = .data : { *(.data*) }
PROBES = .probes 0 : { KEEP(*(.probes)) }
START = 0x70000000
SCRIPT = $(TEXT) $(DATA)
SOURCE = program.c

# Zephyr's code is in "text". A marker has the address of hot().
LAYOUTS := no-dot-text
$(O)/no-dot-text.elf: SCRIPT = text : { *(.text.start) . = ALIGN(16); fast = .; *(.text.hot .text*) }

# hot() is sampled both before and after it is copied to on-chip memory.
LAYOUTS += on-chip
$(O)/on-chip.elf: SCRIPT = $(TEXT) $(DATA) .fast 0xfffc0000 : AT(0x70020000) { *(.fast) }
$(O)/on-chip.elf: FLAGS = -DHOT_SECTION='".fast"' -DHOT_MOVED=0x70020000-0xfffc0000 -mcmodel=large

# armlink names sections for regions, and gives a segment its load address only.
LAYOUTS += regions
$(O)/regions.elf: SCRIPT = ER_RO : { "Image$$$$ER_RO$$$$Base" = .; *(.text*) } $(DATA) \
	ER_FAST 0x70100000 : AT(0x70020000) { *(.fast) }
$(O)/regions.elf: FLAGS = -DHOT_SECTION='".fast"' -DHOT_MOVED=0x70020000-0x70100000
$(O)/regions.elf: FINISH = dd if=$@ of=$@ bs=8 count=1 skip=18 seek=17 conv=notrunc status=none

LAYOUTS += among-data
$(O)/among-data.elf: SCRIPT = $(TEXT) .data 0x70100000 : { *(.ramfunc) *(.data*) }
$(O)/among-data.elf: FLAGS = -DHOT_SECTION='".ramfunc"'

LAYOUTS += not-executable
$(O)/not-executable.elf: SCRIPT = $(TEXT) .data 0x70100000 : { *(.ramfunc) *(.data*) }
$(O)/not-executable.elf: FLAGS = -DHOT_SECTION='".ramfunc"'
$(O)/not-executable.elf: FINISH = $(OBJCOPY) --set-section-flags .data=alloc,load,data $@

LAYOUTS += overlays
$(O)/overlays.elf: SCRIPT = $(TEXT) $(DATA) \
	OVERLAY 0x70100000 : AT(0x70010000) { .one { *(.one) } .two { *(.two) } }
$(O)/overlays.elf: FLAGS = -DWITH_OVERLAY -DHOT_SECTION='".one"' -DHOT_NAME='"hot|rival"' \
	-DHOT_FILE='"-"'

LAYOUTS += lto-clones
$(O)/lto-clones.elf: FLAGS = -flto -fipa-cp -O3 -DCOLD_NAME='"cold.constprop.0"' -Wl,-u,hot

LAYOUTS += folded
$(O)/folded.elf: SCRIPT += /DISCARD/ : { *(.folded) }
$(O)/folded.elf: FLAGS = -DWITH_FOLDED -DHOT_NAME='"hot|twin"' -Wl,--defsym=twin=hot

LAYOUTS += no-locals
$(O)/no-locals.elf: FLAGS = -Wl,--discard-all

LAYOUTS += at-top
$(O)/at-top.elf: START = 0xffffffff00000000

LAYOUTS += movable
$(O)/movable.elf: START = 0
$(O)/movable.elf: FLAGS = -fpie -Wl,-pie,--no-dynamic-linker,--export-dynamic

LAYOUTS += windows-4 windows-5
$(O)/windows-%.elf: SOURCE = $(CURDIR)/program.c
$(O)/windows-%.elf: FLAGS = '-fdebug-prefix-map=$(CURDIR)=C:\fw' -gdwarf-$(@:$(O)/windows-%.elf=%)

LAYOUTS += debug-link
$(O)/debug-link.elf: FINISH = $(OBJCOPY) --only-keep-debug --compress-debug-sections $@ $@.dbg && \
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$@.dbg $@

LAYOUTS += build-id
$(O)/build-id.elf: FLAGS = -Wl,--build-id=0x0123456789abcdef
$(O)/build-id.elf: FINISH = mkdir -p $(O)/.build-id/01 && \
	$(OBJCOPY) --only-keep-debug $@ $(O)/.build-id/01/23456789abcdef.debug && \
	$(OBJCOPY) --strip-all $@

# The DWARF of what the linker throws away lands on the real code.
LAYOUTS += at-zero-4 at-zero-5 labels-at-zero
$(O)/%at-zero.elf $(O)/at-zero-%.elf: START = 0
$(O)/at-zero-%.elf: FLAGS = -DWITH_UNUSED -ffunction-sections -Wl,--gc-sections \
	-gdwarf-$(@:$(O)/at-zero-%.elf=%)
$(O)/labels-at-zero.elf: FLAGS = -Wl,--gc-sections

LAYOUTS += labels
$(O)/labels.elf $(O)/labels-at-zero.elf: SOURCE = labels.S
$(O)/labels.elf $(O)/labels-at-zero.elf: SCRIPT = \
	.vectors : { vectors_start = .; _svectors = .; KEEP(*(.vectors)) } $(TEXT) $(DATA)

LAYOUTS += names
$(O)/names.elf: SOURCE = names.S

LAYOUTS += thumb

$(O)/running.elf: SOURCE = running.c
$(O)/running.elf: SCRIPT = $(TEXT) .vectors : { *(.vectors) } .rodata : { *(.rodata*) } \
	.data : { *(.ramfunc) *(.data*) } \
	OVERLAY 0x70100000 : AT(0x70010000) { .one { *(.one) } .two { *(.two) } } \
	.fast 0xfffc0000 : AT(0x70020000) { *(.fast) } fast_load = LOADADDR(.fast);
$(O)/running.elf: FLAGS = -mcmodel=large -Wa,-I$(O)

$(O)/task.elf: SOURCE = running.c
$(O)/task.elf: START = 0x10000
$(O)/task.elf: FLAGS = -DTASK -Wl,-e,task
$(O)/task.elf: FINISH = $(OBJCOPY) -O binary -j .text $@ $(O)/task.bin

.PHONY: all probed
all: probed $(O)/running.elf
probed: $(LAYOUTS:%=$(O)/%.elf) $(O)/sample-probes
$(O)/running.elf: $(O)/task.elf

$(O)/%.elf: Makefile $(wildcard *.[chS] *.inc)
	mkdir -p $(O)
	echo 'ENTRY(_start) SECTIONS { . = $(START); $(SCRIPT) $(PROBES) }' >$@.lds
	$(FIRMWARE_CC) $(COMMON) $(FLAGS) -T $@.lds -o $@ $(SOURCE)
	$(if $(filter-out running.c,$(SOURCE)),$(OBJCOPY) --dump-section .probes=$(@:.elf=.probes) $@ $@.lds)
	rm $@.lds
	$(FINISH)

$(O)/thumb.elf: thumb.S probe.inc
	mkdir -p $(O)
	$(FIRMWARE_CC) -E $< | arm-none-eabi-as -g -o $@.o
	arm-none-eabi-ld -Ttext=$(START) --section-start=.far=0xfffc0000 -o $@ $@.o
	arm-none-eabi-objcopy --dump-section .probes=$(@:.elf=.probes) $@ $@.o
	rm $@.o

$(O)/sample-probes: sample-probes.c probe.h
	mkdir -p $(O)
	$(CC) -O2 -Wall -Werror -I../../../include/uapi -o $@ $<
