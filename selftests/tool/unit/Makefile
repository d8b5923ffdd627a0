# SPDX-License-Identifier: GPL-2.0
#
# For run, which sets O. The tests link all of the tool but its main().

TOOLS := ../../../tools
CFLAGS := -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard *.c))
RTOSES := $(patsubst %,$(O)/%.elf,freertos freertos-no-dwarf threadx zephyr)
VARIABLES := $(patsubst %,$(O)/variables-%.elf,dwarf-2 dwarf-5 lto)

.PHONY: tool

$(O)/parts: $(OBJECTS) tool $(RTOSES) $(VARIABLES) $(O)/program $(O)/program-split $(O)/frames.elf \
		$(O)/vmlinux $(O)/module.ko
	$(CC) $(CFLAGS) -o $@ $(OBJECTS) $(O)/tool/*/*.o $(O)/tool/*/*/*.o \
		-lcapstone -ldw -lelf -liberty -lzstd -lz -lm

tool:
	$(MAKE) -C $(TOOLS) O=$(O)/tool CFLAGS='$(CFLAGS)'

$(O)/%.o: %.c
	$(CC) -D_GNU_SOURCE -iquote $(TOOLS) -I$(TOOLS)/../include/uapi -Wall $(CFLAGS) -c -o $@ $<

# Only the debug information of these images matters. So they are built for this machine,
# and then marked as AArch64.
LINK_FIRMWARE = $(CC) -g -ffreestanding -fno-pie -nostdlib -static $(FLAGS) -o $@
MARK_AS_ARM = printf '\267' | dd of=$@ bs=1 seek=18 conv=notrunc status=none

$(O)/freertos-no-dwarf.elf: FLAGS := -g0
$(RTOSES): $(O)/%.elf: firmware/rtos.c
	$(LINK_FIRMWARE) -I$(TOOLS)/../emulator/firmware/rtos \
		-DRTOS='"$(firstword $(subst -, ,$*)).h"' $<
	$(MARK_AS_ARM)

$(O)/variables-dwarf-2.elf: FLAGS := -gdwarf-2
$(O)/variables-dwarf-5.elf: FLAGS := -O2 -gdwarf-5
$(O)/variables-lto.elf: FLAGS := -O2 -flto
$(VARIABLES): firmware/variables.c firmware/second.c
	$(LINK_FIRMWARE) $^
	$(MARK_AS_ARM)

$(O)/program: FLAGS := -O2 -Wl,-z,noseparate-code
$(O)/program-split: FLAGS := -O2 -gsplit-dwarf
$(O)/program $(O)/program-split: firmware/program.c
	$(LINK_FIRMWARE) $<

$(O)/vmlinux: FLAGS := -O2
$(O)/vmlinux: firmware/kernel.c
	$(LINK_FIRMWARE) -e _stext $<

$(O)/module.ko: firmware/kernel.c
	$(CC) -g -O2 -ffunction-sections -r -Wl,--build-id -o $@ $<

$(O)/frames.elf: firmware/frames.S
	aarch64-linux-gnu-gcc -g -nostdlib -static -Wl,-Ttext=0,--gc-sections,--build-id=none \
		-Wl,--undefined=in_leaf -o $@ $<
