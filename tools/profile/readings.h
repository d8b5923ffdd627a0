/* SPDX-License-Identifier: GPL-2.0 */
/* What was read from the firmware's memory with a profile's samples. */
#ifndef TOOLS_PROFILE_READINGS_H
#define TOOLS_PROFILE_READINGS_H

#include "profile/profile.h"
#include "tasks/recorded.h"

struct readings {
	struct recorded recorded;
	/* The watched variables whose values can be trusted. */
	struct watched {
		const struct plan_value *value;
		enum view view;
	} watched[MAX_WATCHES];
	size_t count;
};

/* This also marks the RTOS's idle tasks in the profile. Close it in any case. */
int readings_open(struct readings *readings, struct profile *profile);
void readings_close(struct readings *readings);
/* Return: false if the sample has no reading. */
bool readings_values(long double values[MAX_WATCHES], const struct readings *readings,
		     const struct profile_sample *sample);

#endif
