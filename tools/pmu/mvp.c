// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pmu/event.h"
#include "pmu/mvp.h"
#include "pmu/sysfs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

int mvp_pmus_find(struct mvp_pmu **pmus)
{
	glob_t paths = find_paths("%s/mvp_*", pmu_root);
	int ret = paths.gl_pathc ? 0 : fail("there is no MVP PMU; 'extpmu status' may say why");

	*pmus = NULL;
	for (size_t i = 0; i < paths.gl_pathc && ret >= 0; i++) {
		__autofree char *hz = read_line("%s/caps/clock_hz", paths.gl_pathv[i]);
		const char *path = text_of("%s", paths.gl_pathv[i]);

		ret = hz ? ret + 1 : fail("cannot read the clock rate of %s: %m", basename(path));
		*pmus = grow_array(*pmus, i, sizeof(**pmus));
		(*pmus)[i] = (struct mvp_pmu) { path, basename(path), hz ? atof(hz) : 0 };
	}
	globfree(&paths);
	return ret;
}

/* Return: 0 if this user can count, or an errno. */
static int try_counting(const char *pmu)
{
	const struct perf_event_attr attr = { .type = pmu_type(pmu), .disabled = 1 };
	int fd = event_open(attr, -1, pmu_reader(pmu), -1);

	return fd < 0 ? errno : close(fd);
}

static void explain_pmu(struct survey *survey, const char *pmu)
{
	__autofree char *node = text_of("/dev/mvp%s", strrchr(pmu, '_') + 1);
	const char *name = basename(pmu);
	int error = try_counting(pmu);

	if (error == EACCES || error == EPERM)
		survey_add(survey, false,
			   "%s: unusable by this user\n  Run as root, or with CAP_PERFMON.", name);
	else if (error)
		survey_add(survey, false, "%s: unusable: %s", name, strerror(error));
	else if (access(node, R_OK | W_OK))
		survey_add(survey, true,
			   "%s: ready\n  This user can count, but cannot run programs: %s: %m.",
			   name, node);
	else
		survey_add(survey, true, "%s: ready", name);
}

/* Linux makes a platform device of each enabled node, whether or not a driver takes it. */
static void explain_unbound_nodes(struct survey *survey)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	const char *cause = path_exists("/sys/module/extpmu_mvp") ?
		"the driver rejected its node\n  'dmesg | grep mvp' says why." :
		"the driver is not loaded\n  Run 'modprobe extpmu_mvp'.";

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];

		if (file_says(device, "of_node/compatible", "silabs,mvp") &&
		    !path_exists("%s/driver", device))
			survey_add(survey, false, "the MVP %s has no PMU: %s", basename(device),
				   cause);
	}
	globfree(&devices);
}

void survey_mvps(struct survey *survey)
{
	glob_t pmus = find_paths("%s/mvp_*", pmu_root);

	for (size_t i = 0; i < pmus.gl_pathc; i++)
		explain_pmu(survey, pmus.gl_pathv[i]);
	globfree(&pmus);
	explain_unbound_nodes(survey);
}
