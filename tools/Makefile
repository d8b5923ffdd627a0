# SPDX-License-Identifier: GPL-2.0

O ?= .
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif

.PHONY: install clean

$(O)/extpmu: $(wildcard *.c *.h ../include/uapi/extpmu/*.h)
	$(CC) -D_GNU_SOURCE -I../include/uapi $(CPPFLAGS) -Wall -Wextra -Wmissing-prototypes \
		$(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -lelf -lz -lm

install: $(O)/extpmu
	install -D $< "$(DESTDIR)$(PREFIX)/bin/extpmu"

clean:
	$(RM) $(O)/extpmu
