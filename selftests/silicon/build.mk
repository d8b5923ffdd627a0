# SPDX-License-Identifier: GPL-2.0

tests: $(addprefix $(O)/tests/,control.elf late.elf yield.elf control.bin enter-el1.bin)

$(O)/tests/%.bin: $(O)/tests/%.elf
	$(CROSS_COMPILE)objcopy -O binary $< $@

# With the two commands that Documentation/board.rst gives.
$(O)/tests/enter-el1.bin: firmware/enter-el1.S
	mkdir -p $(@D) $(O)/objects
	$(CC) -c -o $(O)/objects/enter-el1.o $<
	$(CROSS_COMPILE)objcopy -O binary $(O)/objects/enter-el1.o $@
