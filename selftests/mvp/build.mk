# SPDX-License-Identifier: GPL-2.0

MVP_LIBRARY := mvp/device.c mvp/layers.c
TEST_LIBRARY += $(MVP_LIBRARY) mvp/harness.c mvp/generate.c

programs: $(O)/bin/mvp-run

# A layer is known by its return address, which a tail call would lose.
$(O)/bin/mvp-run: mvp/mvp-run.c $(MVP_LIBRARY) $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -D_GNU_SOURCE -I../include/uapi $(CFLAGS) -fno-optimize-sibling-calls \
		-fno-ipa-icf $(LDFLAGS) -o $@ $(filter %.c,$^) -lm
