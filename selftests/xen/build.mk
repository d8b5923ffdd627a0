# SPDX-License-Identifier: GPL-2.0

tests: $(O)/tests/xen/guest.img

$(O)/tests/xen/guest.elf: xen/start.S xen/guest.c xen/guest.lds $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(FIRMWARE_FLAGS) -ffreestanding -fno-pie \
		-fno-stack-protector -nostdlib -static -Wl,--build-id=none -T xen/guest.lds \
		-o $@ $(filter %.c %.S,$^)

$(O)/tests/xen/guest.img: $(O)/tests/xen/guest.elf
	$(CROSS_COMPILE)objcopy -O binary $< $@
