// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "probe/mvp-totals.h"
#include "util/clock.h"
#include "util/error.h"

/* Above the 80 MHz that these chips reach. */
#define MAX_CLOCK_HZ		100e6
/* A program's count arrives all at once, but the handler adds each overflow when it comes. */
#define COUNTER_RANGE		0x1000000
/* The driver counts a program before it waits for the one before. */
#define UNFINISHED_PROGRAMS	2

/*
 * A program that ends between the reads of the two words is in only one of them. The next
 * reading shows how much can have been missed, so take the better of two.
 */
static int read_pair(struct mvp_reading *reading, struct openocd *openocd, __u32 address)
{
	__u32 *words = reading->words, second[MVP_COUNTERS], third;

	if (openocd_read(openocd, address, words, MVP_COUNTERS) ||
	    openocd_read(openocd, address, second, MVP_COUNTERS))
		return -1;
	reading->moved = memcmp(words, second, sizeof(second));
	if (!reading->moved)
		return 0;
	if (openocd_read(openocd, address, &third, 1))
		return -1;
	if (third == second[0] || third - second[0] < second[0] - words[0])
		memcpy(words, second, sizeof(second));
	return 0;
}

int mvp_totals_read(struct mvp_reading *reading, struct openocd *openocd,
		    const struct mvp_symbols *symbols)
{
	*reading = (struct mvp_reading) {};
	if (symbols->program_count &&
	    openocd_read(openocd, symbols->program_count, &reading->programs, 1))
		return -1;
	reading->before_ns = monotonic_ns();
	if (read_pair(reading, openocd, symbols->totals))
		return -1;
	reading->after_ns = monotonic_ns();
	return 0;
}

static int check_steps(const struct mvp_totals *totals, const struct mvp_reading *reading)
{
	double seconds = (double)(reading->after_ns - totals->last.before_ns) / NS_PER_SECOND;
	double most = seconds * fmax(totals->clock_hz, MAX_CLOCK_HZ) + COUNTER_RANGE;

	if (most > UINT32_MAX)
		return fail("the totals went unread for %.1f s, and may have wrapped unseen: %s",
			    seconds, "extpmu was stopped, or its output was not taken");
	for (size_t i = 0; i < MVP_COUNTERS; i++) {
		__u32 from = totals->last.words[i], to = reading->words[i];

		if (to - from <= most)
			continue;
		if (to < from)
			return fail("a total fell from %u to %u: %s", from, to,
				    "the firmware has zeroed it, unless the chip was reset unseen");
		return fail("a total jumped from %u to %u, faster than the MVP can count: %s", from,
			    to, "the firmware has overwritten it");
	}
	return 0;
}

/* Firmware that zeroes the totals before each piece of the same work always shows the same. */
static int check_stillness(struct mvp_totals *totals, const struct mvp_reading *reading)
{
	bool was_still = totals->is_still;
	__s32 programs = reading->programs - totals->programs_when_still;

	totals->is_still = totals->counts_run && reading->words[0] == totals->last.words[0];
	if (!was_still || !totals->is_still)
		totals->programs_when_still = reading->programs;
	else if (programs > UNFINISHED_PROGRAMS)
		return fail("programs run, but the totals stand still: %s",
			    "the firmware keeps zeroing them, or the programs fault");
	return 0;
}

int mvp_totals_add(struct mvp_totals *totals, const struct mvp_reading *reading)
{
	if (totals->last.after_ns) {
		if (check_steps(totals, reading) || check_stillness(totals, reading))
			return -1;
		for (size_t i = 0; i < MVP_COUNTERS; i++)
			totals->counts[i] += reading->words[i] - totals->last.words[i];
	}
	totals->last = *reading;
	return 0;
}
