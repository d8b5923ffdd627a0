# SPDX-License-Identifier: GPL-2.0

ifeq ($(ARCH),x86_64)
TEST_LIBRARY += netburst/events.c netburst/harness.c netburst/loop.c

programs: $(O)/bin/netburst-loop

$(O)/bin/netburst-loop: netburst/netburst-loop.c netburst/loop.c netburst/loop.h
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)
else
TEST_SOURCES := $(filter-out netburst/%,$(TEST_SOURCES))
endif
