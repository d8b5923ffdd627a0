# SPDX-License-Identifier: GPL-2.0

TEST_LIBRARY += sh4/model.c sh4/loops.c

# The guest has no shared libraries.
override LDFLAGS += -static
TEST_LDLIBS += -latomic

# For the pmu suite.
TEST_SCRIPTS += region/common.sh

# This guest has no programs of ours, but callers copy the folder.
programs: $(O)/bin
$(O)/bin:
	mkdir -p $@
