/* SPDX-License-Identifier: GPL-2.0 */
/* What an MVP and its firmware do as time passes, with the real shim, but with no core. */
#ifndef SELFTESTS_MVP_EFR32_FIRMWARE_H
#define SELFTESTS_MVP_EFR32_FIRMWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define DEFAULT_CFG 0x00200001

/* A test can set each of these by its name. */
extern struct settings {
	unsigned int clock_mhz;
	/* From the start of one lap of programs to the next. */
	unsigned int period_us;
	/* How many times as long each program is. */
	unsigned int scale;
	/* Between laps, turn the MVP and its clock off. In a deep nap, the bus faults too. */
	unsigned int naps, deep_naps;
	unsigned int zeroes_each_lap;
	/* 1 to call all its wrappers, or 2 to call only that of the HAL. */
	unsigned int shim;
	/* How many tags, and how many made-up return addresses, to use in rotation. */
	unsigned int layers, stray_callers;
	/* 24 for an xG24, and whether its peripherals are at their Secure addresses. */
	unsigned int family, secure;
	/* 1 to allow writes to the selectors, or 2 to allow and ignore them. */
	unsigned int writes;
	/* As on a loaded PC, a bus access now and then is held up for as long as this. */
	unsigned int stall_ms;
	/* Soon after each change of the selectors, a lap runs while the totals are being read. */
	unsigned int tears;
	unsigned int asleep, unplugged;
} settings;

/* The driver's variables, and the MVP's registers. */
extern struct state {
	uint32_t perfcnt[2], program_count, saved_cfg, is_enabled;
	uint32_t cfg;
	bool running, was_reset;
} state;

/* Return: where the shim keeps the variable of that name. */
uint32_t *shim_variable(const char *name);
/* Gives the firmware the addresses that its calls return to. */
void firmware_link(uint32_t (*return_address)(const char *function, unsigned int call));
void firmware_reset(void);
void firmware_turn_on(bool on);
/* As the driver's own call for this. */
void firmware_select(unsigned int counter, unsigned int event);

void firmware_run(unsigned int laps);
/* Catches up with the clock. Return: whether laps are left. */
bool firmware_advance(void);
/* Moves the clock on until so many more programs have ended. */
void firmware_skip(unsigned int count);
/* Prints all that has truly been counted, as extpmu stat -x, would. */
void firmware_print_truth(FILE *to);

#endif
