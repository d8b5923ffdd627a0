// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "pmu/cpu-missing.h"
#include "pmu/cpu-status.h"
#include "pmu/kinds.h"
#include "pmu/mvp.h"
#include "pmu/region.h"
#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/files.h"

static const struct {
	/* A pattern for the PMU's name. */
	const char *name;
	/* NULL if nothing can stand in the PMU's way once its module is loaded. */
	void (*survey)(struct survey *survey);
} kinds[] = {
	{ "*_pmu_[0-9]*", survey_cpus },
	{ "mvp_[0-9]*", survey_mvps },
	{ "region", survey_region },
	{ "netburst", NULL },
	{ "sh4", NULL },
};

void survey_pmus(struct survey *survey)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].survey)
			kinds[i].survey(survey);
		else if (path_exists("%s/%s", pmu_root, kinds[i].name))
			survey_add(survey, true, "%s: ready", kinds[i].name);
	}
	survey_missing_cpus(survey);
}

bool is_pmu_message(const char *text)
{
	size_t length = strcspn(text, ": ");
	const char *name = strndupa(text, length);

	for (size_t i = 0; text[length] == ':' && i < ARRAY_SIZE(kinds); i++)
		if (!fnmatch(kinds[i].name, name, 0))
			return true;
	return false;
}
