/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The emulated board, as a guest's root reaches it through /dev/mem. A call
 * that fails ends the program with a message.
 */
#ifndef SELFTESTS_BOARD_H
#define SELFTESTS_BOARD_H

#include <linux/types.h>
#include <stddef.h>

#include "../qemu/models/a53/a53-control.h"

#define BOARD_CORES	4
#define FIRMWARE_CORE	3

/* The page at that address, mapped once and for good. */
void *board_map(unsigned long address);
__u32 board_read32(unsigned long address);
void board_write32(unsigned long address, __u32 value);
__u64 board_read64(unsigned long address);
void board_write64(unsigned long address, __u64 value);

__u64 board_control_read(int core, enum a53_control_register reg);
void board_control_write(int core, enum a53_control_register reg, __u64 value);

/* Returns once the core has followed it. */
void board_command(int core, enum a53_command command);
void board_switch(int core, __u64 switches, int on);
void board_inject(int core, unsigned int event, __u64 count);
__u64 board_tally(int core, enum a53_tally tally);
__u64 board_event_total(int core, unsigned int event);
void board_send_sgi(int core);

/* Copies a file into the firmware's memory, as a boot loader would. */
void board_load_image(const char *path, unsigned long address);
/* Loads an ELF into the firmware's memory, and starts it. */
void board_start_firmware(int core, const char *path, int el);

#endif
