# SPDX-License-Identifier: GPL-2.0

OVERLAYS := $(patsubst %.dtso,%.dtbo,$(wildcard *.dtso))

.PHONY: all clean

all: $(OVERLAYS)

# An overlay cannot see the cell sizes of the root that it adds a node to.
%.dtbo: %.dtso $(wildcard *.dtsi)
	dtc -@ -Wno-ranges_format -Wno-avoid_default_addr_size -Wno-unique_unit_address \
		-Wno-avoid_unnecessary_addr_size -I dts -O dtb -o $@ $<

clean:
	$(RM) $(OVERLAYS)
