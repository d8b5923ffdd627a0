# SPDX-License-Identifier: GPL-2.0
#
# Documentation/install.rst describes the targets and the variables.

# KERNEL_SRC is Yocto's name for it. ARCH and CROSS_COMPILE pass straight through.
KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
# A folder of our own, so that uninstall knows what to remove.
INSTALL_MOD_DIR ?= updates/extpmu
DEPMOD ?= $(or $(shell command -v depmod),/sbin/depmod)
DEB_DIR ?= dist

KERNEL_RELEASE = $(shell cut -d'"' -f2 "$(or $(O),$(KDIR))/include/generated/utsrelease.h")
# The makes below run in other folders.
ROOT := $(abspath $(or $(DESTDIR),$(INSTALL_MOD_PATH)))
KBUILD = $(MAKE) -C "$(KDIR)" M="$(CURDIR)" INSTALL_MOD_DIR="$(INSTALL_MOD_DIR)"
# O names the kernel's objects, and not ours.
MAKE_TOOL = $(MAKE) -C tools O=.

refuse-spaces = $(if $(word 2,$(1)), \
	$(error extpmu: Linux's build system cannot use '$(1)', because it has a space))

.PHONY: all modules modules_install kernel-tree tools dtbs install uninstall clean
.PHONY: check deb demo docs test test-install test-matrix stress bench lint

# Whoever wants only the modules may well lack the tool's libraries.
all: modules dtbs
	+@if $(MAKE_TOOL) -s libraries 2>/dev/null; then $(MAKE_TOOL); else \
		echo "extpmu: leaving out the tool, which needs libdw-dev, libelf-dev," \
			"libiberty-dev, libzstd-dev and zlib1g-dev, and for x86-64 libcapstone-dev" >&2; fi

modules modules_install: kernel-tree
	+$(KBUILD) $@

kernel-tree:
	$(call refuse-spaces,$(CURDIR))
	$(call refuse-spaces,$(KDIR))
	$(call refuse-spaces,$(or $(DESTDIR),$(INSTALL_MOD_PATH)))
	@test -e "$(KDIR)/Makefile" || { echo "extpmu: no kernel build tree in $(KDIR):" \
		"install the kernel's headers or set KDIR ('make demo' needs neither)" >&2; \
		exit 2; }

tools:
	+$(MAKE_TOOL)

dtbs:
	$(MAKE) -C dts

# Kbuild runs depmod only beside a System.map, which packaged headers lack.
install: modules tools dtbs
	+$(KBUILD) INSTALL_MOD_PATH="$(ROOT)" DEPMOD=true modules_install
	$(if $(ROOT),,$(DEPMOD) -a $(KERNEL_RELEASE))
	+$(MAKE_TOOL) DESTDIR="$(ROOT)" install
	$(MAKE) -C dts DESTDIR="$(ROOT)" install

# From every kernel, since the one that they were built for may no longer be running.
uninstall:
	$(call refuse-spaces,$(or $(DESTDIR),$(INSTALL_MOD_PATH)))
	set -e; for kernel in "$(ROOT)"/lib/modules/*; do \
		folder=$$kernel/$(INSTALL_MOD_DIR); \
		[ -d "$$folder/drivers" ] || continue; \
		$(RM) "$$folder"/drivers/*/extpmu_*.ko*; \
		(cd "$$kernel" && \
			rmdir -p --ignore-fail-on-non-empty $(INSTALL_MOD_DIR)/drivers/*); \
		$(if $(ROOT),,$(DEPMOD) -a "$${kernel##*/}";) \
	done
	+$(MAKE_TOOL) DESTDIR="$(ROOT)" uninstall
	$(MAKE) -C dts DESTDIR="$(ROOT)" uninstall

clean:
	+$(if $(wildcard $(KDIR)/Makefile),$(if $(word 2,$(CURDIR)),,$(KBUILD) clean))
	+$(MAKE_TOOL) clean
	$(MAKE) -C dts clean

deb:
	@scripts/build-debs "$(DEB_DIR)" $(ARCH)

demo lint:
	@scripts/$@

check test test-install test-matrix bench:
	@selftests/$@

docs:
	@scripts/docs "$(DOCS_DIR)"

stress:
	@STRESS=full selftests/test outside stress
