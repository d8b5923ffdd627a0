# SPDX-License-Identifier: GPL-2.0

tests: $(O)/tests/pmu/abi-entries

$(O)/tests/pmu/abi-entries: $(wildcard ../Documentation/ABI/testing/*)
	mkdir -p $(@D)
	sed -n 's/^What:\s*//p' $^ >$@
