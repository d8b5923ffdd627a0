# SPDX-License-Identifier: GPL-2.0

OVERLAYS := $(patsubst %.dtso,%.dtbo,$(wildcard *.dtso))

.PHONY: all clean

all: $(OVERLAYS)

%.dtbo: %.dtso $(wildcard *.dtsi)
	dtc -@ -I dts -O dtb -o $@ $<

clean:
	$(RM) $(OVERLAYS)
