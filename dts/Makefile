# SPDX-License-Identifier: GPL-2.0

PREFIX ?= /usr/local
DATADIR := $(DESTDIR)$(PREFIX)/share/extpmu

OVERLAYS := $(patsubst %.dtso,%.dtbo,$(wildcard *.dtso))
ifeq ($(shell command -v dtc),)
OVERLAYS :=
endif

.PHONY: all install uninstall clean

all: $(OVERLAYS)
ifeq ($(OVERLAYS),)
	@echo "extpmu: leaving out the overlays, which need dtc (device-tree-compiler)" >&2
endif

# An overlay cannot see the cell sizes of the root that it adds a node to.
%.dtbo: %.dtso $(wildcard *.dtsi)
	dtc -@ -Wno-ranges_format -Wno-avoid_default_addr_size -Wno-unique_unit_address \
		-Wno-avoid_unnecessary_addr_size -I dts -O dtb -o $@ $<

install: all
	install -D -m 644 -t "$(DATADIR)" $(OVERLAYS) *.dtsi *.dtso

uninstall:
	$(RM) "$(DATADIR)"/*.dtbo "$(DATADIR)"/*.dts[io]
	[ ! -d "$(DATADIR)" ] || rmdir --ignore-fail-on-non-empty "$(DATADIR)"

clean:
	$(RM) *.dtbo
