# SPDX-License-Identifier: GPL-2.0

tests: $(O)/tests/pmu/abi-entries $(O)/tests/lib/pmus

$(O)/tests/lib/pmus: lib/pmus
	install -D -m 644 $< $@

$(O)/objects/pmu/sysfs_test.o: lib/pmus
$(O)/objects/pmu/sysfs_test.o: TEST_FLAGS += \
	-DPMU_NAMES='"$(shell awk '/^[a-z]/ { print $$1 }' lib/pmus | paste -sd,)"'

$(O)/tests/pmu/abi-entries: $(wildcard ../Documentation/ABI/testing/*)
	mkdir -p $(@D)
	sed -n 's/^What:\s*//p' $^ >$@
