/* SPDX-License-Identifier: GPL-2.0 */
/* From an MVP's counts to the figures of extpmu stat --mvp. */
#ifndef TOOLS_ANALYSIS_MVP_ESTIMATE_H
#define TOOLS_ANALYSIS_MVP_ESTIMATE_H

#include "pmu/counters.h"

#define MVP_EVENTS	15
#define MVP_RUN		0
#define MVP_STALL	4

/* In the order of the breakdown. */
extern const struct mvp_event {
	/* What selects it in the hardware. */
	unsigned int number;
	const char *name, *label;
} mvp_events[MVP_EVENTS];

/* Return: its index, or MVP_EVENTS if there is no such event. */
size_t mvp_event_numbered(unsigned int number);

struct mvp_figures {
	double seconds;
	/* By event. NAN if the driver withheld the count. */
	double cycles[MVP_EVENTS];
	/* Whether a long program has made the cycles those of several intervals. */
	bool held_back;
};

/* @counts has every event. All but MVP_RUN have taken turns, and are the driver's estimates. */
void mvp_take_estimates(struct mvp_figures *figures, const struct count *counts);
/* Return: why a figure is missing, or NULL. */
const char *mvp_reason_for_gaps(const struct mvp_figures *figures);
/* Takes the exact counts of two events from one run. MVP_RUN must be in the first pair. */
int mvp_take_pair(struct mvp_figures *figures, const char *name, const struct count pair[2],
		  size_t first, size_t second);
/* Return: in percent. */
double mvp_utilisation(const struct mvp_figures *figures, double clock_hz);

#endif
