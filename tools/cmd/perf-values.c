// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/perf-values.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/files.h"

/* Return: what follows the number and any spaces, or NULL if there is no number. */
static const char *take_number(__u64 *number, const char *text)
{
	char *end;

	errno = 0;
	text += strspn(text, " \t");
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || !isdigit((unsigned char)*text) || *number > LLONG_MAX)
		return NULL;
	return end + strspn(end, " \t\r\n");
}

static bool is_number_up_to(__u64 *number, const char *text, __u64 most)
{
	const char *rest = take_number(number, text);

	return rest && !*rest && *number <= most;
}

bool perf_number(__u64 *number, const char *text)
{
	return is_number_up_to(number, text, LLONG_MAX) && *number;
}

bool perf_level(int *level, const char *text, int most)
{
	__u64 number;
	bool is_usual = is_number_up_to(&number, text, most);

	*level = number;
	return is_usual;
}

__u64 perf_max_frequency(void)
{
	__autofree char *text = read_line("/proc/sys/kernel/perf_event_max_sample_rate");

	return text ? strtoull(text, NULL, 10) : INT_MAX;
}

bool perf_frequency(__u64 *hz, const char *text)
{
	*hz = perf_max_frequency();
	return !strcasecmp(text, "max") || perf_number(hz, text);
}

bool perf_size(__u64 *bytes, const char *text)
{
	static const char units[] = "BKMG";
	const char *rest = take_number(bytes, text);
	const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;

	return unit && !rest[1] &&
	       !__builtin_mul_overflow(*bytes, 1ULL << 10 * (unit - units), bytes);
}

bool perf_ring_size(__u64 *bytes, const char *text)
{
	__u64 wanted;

	if (is_number_up_to(&wanted, text, INT_MAX))
		wanted *= getpagesize();
	else if (!perf_size(&wanted, text))
		return false;
	for (*bytes = getpagesize(); *bytes < wanted && *bytes <= INT_MAX;)
		*bytes *= 2;
	return wanted && *bytes <= INT_MAX;
}

bool perf_delay(__u64 *ns, const char *text)
{
	bool is_usual = is_number_up_to(ns, text, INT_MAX);

	*ns *= NS_PER_MS;
	return is_usual;
}

bool perf_clock(clockid_t *clock, const char *text)
{
	static const struct {
		const char *name, *alias, *number;
	} clocks[] = {
		[CLOCK_REALTIME] = { "realtime", "real", "0" },
		[CLOCK_MONOTONIC] = { "monotonic", "mono", "1" },
		[CLOCK_MONOTONIC_RAW] = { "monotonic_raw", "raw", "4" },
		[CLOCK_BOOTTIME] = { "boottime", "boot", "7" },
		[CLOCK_TAI] = { "tai", "tai", "11" },
	};

	if (!strncasecmp(text, "CLOCK_", strlen("CLOCK_")))
		text += strlen("CLOCK_");
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		*clock = i;
		if (clocks[i].name && (!strcasecmp(text, clocks[i].name) ||
				       !strcasecmp(text, clocks[i].alias) ||
				       !strcmp(text, clocks[i].number)))
			return true;
	}
	return false;
}
