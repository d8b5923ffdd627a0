# SPDX-License-Identifier: GPL-2.0

TEST_LIBRARY += $(wildcard $(SUITES:%=stress/%.c))

ifeq ($(ARCH),arm64)
tests: $(O)/tests/stress/malformed.dtbo $(O)/tests/stress/removable.dtbo
else
TEST_SOURCES := $(filter-out stress/faults_test.c stress/overlay_test.c,$(TEST_SOURCES))
endif

$(O)/tests/stress/%.dtbo: stress/%.dtso
	mkdir -p $(@D)
	dtc -q -I dts -O dtb -o $@ $<
