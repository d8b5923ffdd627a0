# SPDX-License-Identifier: GPL-2.0

O ?= .
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif

LDLIBS := -ldw -lelf -liberty -lzstd -lz -lm
# Only x86 needs a disassembler to tell where an instruction starts.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
LDLIBS += -lcapstone
AND_CAPSTONE := , with libcapstone-dev for x86-64
endif

OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter-out share/%,$(wildcard *.c */*.c */*/*.c)))
BINDIR := $(DESTDIR)$(PREFIX)/bin
COMPLETIONS := $(DESTDIR)$(PREFIX)/share/bash-completion/completions
MANDIR := $(DESTDIR)$(PREFIX)/share/man/man1
# OpenOCD's configurations, and the shim for the firmware.
MVPDIR := $(DESTDIR)$(PREFIX)/share/extpmu/mvp

.PHONY: libraries install uninstall clean

$(O)/extpmu: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/%.o: %.c $(wildcard *.h */*.h */*/*.h ../include/uapi/extpmu/*.h) | libraries
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -iquote . -I../include/uapi $(CPPFLAGS) -Wall -Wextra -Wmissing-prototypes \
		$(CFLAGS) -c -o $@ $<

libraries:
	@echo 'int main(void) { return 0; }' | $(CC) $(CPPFLAGS) -include elfutils/libdwfl.h \
		-include libiberty/demangle.h -include zlib.h -include zstd.h \
		$(CFLAGS) $(LDFLAGS) -o /dev/null -x c - $(LDLIBS) || { \
		echo "extpmu: the tool needs libdw, libelf, libiberty, libzstd and zlib for" \
			"$(firstword $(CC)): on Debian, install libdw-dev, libelf-dev," \
			"libiberty-dev, libzstd-dev and zlib1g-dev$(AND_CAPSTONE)" >&2; exit 2; }

install: $(O)/extpmu
	install -D $< "$(BINDIR)/extpmu"
	install -D -m 644 extpmu.1 "$(MANDIR)/extpmu.1"
	install -D -m 644 extpmu.bash "$(COMPLETIONS)/extpmu"
	install -D -m 644 -t "$(MVPDIR)" share/*

uninstall:
	$(RM) "$(BINDIR)/extpmu" "$(MANDIR)/extpmu.1" "$(COMPLETIONS)/extpmu"
	$(RM) $(patsubst share/%,"$(MVPDIR)"/%,$(wildcard share/*))
	for folder in "$(MANDIR)" "$(COMPLETIONS)" "$(COMPLETIONS:/completions=)" \
			"$(MVPDIR)" "$(MVPDIR:/mvp=)"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder" || exit; \
	done

clean:
	$(RM) $(O)/extpmu $(OBJECTS)
