# SPDX-License-Identifier: GPL-2.0
#
# For run, which sets O. The tests link all of the tool but its main().

TOOLS := ../../../tools
CFLAGS := -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard *.c))

.PHONY: tool

$(O)/parts: $(OBJECTS) tool
	$(CC) $(CFLAGS) -o $@ $(OBJECTS) $(O)/tool/*/*.o -ldw -lelf -liberty -lzstd -lz -lm

tool:
	$(MAKE) -C $(TOOLS) O=$(O)/tool CFLAGS='$(CFLAGS)'

$(O)/%.o: %.c
	$(CC) -D_GNU_SOURCE -iquote $(TOOLS) -I$(TOOLS)/../include/uapi -Wall $(CFLAGS) -c -o $@ $<
