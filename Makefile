# SPDX-License-Identifier: GPL-2.0

# KERNEL_SRC is Yocto's name for it. ARCH and CROSS_COMPILE pass straight through.
KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)

.PHONY: modules modules_install clean tools dtbs demo test bench lint

modules modules_install:
	@test -e "$(KDIR)/Makefile" || { echo "extpmu: no kernel build tree in $(KDIR):" \
		"install the kernel's headers or set KDIR ('make demo' needs neither)" >&2; exit 2; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

clean:
	$(if $(wildcard $(KDIR)/Makefile),$(MAKE) -C "$(KDIR)" M="$(CURDIR)" clean)
	$(MAKE) -C tools clean
	$(MAKE) -C dts clean

tools:
	$(MAKE) -C tools

dtbs:
	$(MAKE) -C dts

demo test bench lint:
	@selftests/$@
