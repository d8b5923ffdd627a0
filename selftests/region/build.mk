# SPDX-License-Identifier: GPL-2.0

TEST_LIBRARY += region/define.c region/marks.c region/specimens.c

# One program: position-independent, at a fixed address, stripped, and with a library.
WORKLOAD := $(O)/tests/region/workload
$(WORKLOAD)-fixed: WORKLOAD_FLAGS := -no-pie
$(WORKLOAD)-stripped: WORKLOAD_FLAGS := -s
$(WORKLOAD) $(WORKLOAD)-fixed $(WORKLOAD)-stripped: $(O)/objects/region/marks.o
$(WORKLOAD)-shared: $(WORKLOAD).so
WORKLOADS := $(WORKLOAD) $(addprefix $(WORKLOAD)-,fixed stripped shared)

$(WORKLOADS): $(O)/objects/region/workload.o $(O)/objects/lib/perf.o
	mkdir -p $(@D)
	$(CC) $(WORKLOAD_FLAGS) -o $@ $^

$(WORKLOAD).so: region/marks.c region/marks.h
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -fPIC -Wl,-soname,$(@F) -o $@ $<

REGION_HELPERS := $(addprefix $(O)/tests/region/,cost inject without-resource)

tests: $(WORKLOADS)
ifeq ($(ARCH),arm64)
tests: $(O)/tests/late.elf $(REGION_HELPERS)
endif

$(REGION_HELPERS): $(O)/tests/%: $(O)/objects/%.o $(O)/objects/library.a
	mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ -lelf
