/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The time that the mock chip and extpmu share, so that no test depends on the host's load. It
 * passes with each bus access, and in extpmu's pauses as far as the mock's orders allow.
 */
#ifndef SELFTESTS_MVP_EFR32_CLOCK_H
#define SELFTESTS_MVP_EFR32_CLOCK_H

#include <stdint.h>

#define NS_PER_MS	1000000ULL
#define NS_PER_SECOND	1000000000ULL

/* It is mapped from the file "clock" in the current folder. */
extern struct shared_clock {
	_Atomic uint64_t now_ns;
	/* A pause that would go beyond this waits for the next order. */
	_Atomic uint64_t limit_ns;
} *shared_clock;

/* Return: the file, which extpmu keeps locked for as long as it runs. */
int clock_open(void);

#endif
