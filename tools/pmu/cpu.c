// SPDX-License-Identifier: GPL-2.0
/* Finding the PMUs in sysfs. */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "extpmu.h"

void find_a53_pmus(glob_t *found)
{
	if (glob(PMU_FOLDER "/a53_pmu_*", 0, NULL, found))
		*found = (glob_t) {};
}

int core_of_pmu(const char *path)
{
	return parse_number(path, strrchr(path, '_') + 1);
}

int reader_of_pmu(const char *path)
{
	const char *cpu = read_line(text_of("%s/cpumask", path));

	return cpu ? atoi(cpu) : -1;
}

/* Without --core, the user means firmware, or else a core that was set aside to count. */
static int claim_of(const char *pmu, int core)
{
	if (core != ANY_CORE)
		return core == core_of_pmu(pmu);
	if (file_says(pmu, "runs", "firmware"))
		return 3;
	return file_says(pmu, "caps/counting", "1") ? 2 : 1;
}

int choose_core(int core)
{
	int chosen = ANY_CORE, candidates = 0, best = 1;
	glob_t pmus;

	find_a53_pmus(&pmus);
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		int claim = claim_of(pmus.gl_pathv[i], core);

		if (claim < best)
			continue;
		candidates = claim > best ? 1 : candidates + 1;
		best = claim;
		chosen = core_of_pmu(pmus.gl_pathv[i]);
	}
	globfree(&pmus);

	if (candidates == 1)
		return chosen;
	if (core != ANY_CORE)
		errx(1, "there is no a53_pmu_%d; 'extpmu status' shows what there is", core);
	if (!candidates)
		errx(1, "there is no A53 PMU; 'extpmu status' says why");
	errx(EXIT_USAGE, "choose a core with --core; 'extpmu status' lists them");
}
