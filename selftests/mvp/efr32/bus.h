/* SPDX-License-Identifier: GPL-2.0 */
/* The memory map of the mock EFR32. A forbidden access is reported on standard error. */
#ifndef SELFTESTS_MVP_EFR32_BUS_H
#define SELFTESTS_MVP_EFR32_BUS_H

#include <stdbool.h>
#include <stdint.h>

/* How many writes have changed a selector. */
extern unsigned int selector_changes;

/* Puts the ELF file's code in the flash, and the firmware's variables where it says. */
void bus_load(const char *path);
bool bus_read(void *context, uint32_t address, uint32_t *value);
bool bus_write(void *context, uint32_t address, uint32_t value);

#endif
