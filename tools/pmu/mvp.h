/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs of the Matrix Vector Processors. */
#ifndef TOOLS_PMU_MVP_H
#define TOOLS_PMU_MVP_H

#include "pmu/survey.h"

struct mvp_pmu {
	const char *path, *name;
	double clock_hz;
};

/* Return: how many there are, or an error if there is none. The caller frees the array. */
int mvp_pmus_find(struct mvp_pmu **pmus);
void survey_mvps(struct survey *survey);

#endif
