// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/region.h"
#include "pmu/sysfs.h"
#include "util/files.h"
#include "util/text.h"

const char *region_pmu(void)
{
	static char *path;

	if (!path)
		path = text_of("%s/region", pmu_root);
	return path;
}

static bool is_administrator(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

/* Return: why the PMU, which exists, cannot be used, or NULL. */
static const char *find_obstacle(void)
{
	if (!is_administrator())
		return "unusable by this user\n  Run as root: it needs CAP_SYS_ADMIN.";
	if (access(REGIONS, F_OK))
		return "unusable: configfs is not mounted\n  Run 'mount -t configfs none " CONFIGFS
		       "'.";
	return NULL;
}

int region_pmu_check(void)
{
	const char *obstacle = find_obstacle();

	if (!path_exists("%s", region_pmu()))
		return fail("there is no region PMU; run 'modprobe extpmu_region'");
	return obstacle ? fail("the region PMU is %s", obstacle) : 0;
}

void survey_region(struct survey *survey)
{
	const char *obstacle = find_obstacle();

	if (path_exists("%s", region_pmu()))
		survey_add(survey, !obstacle, "region: %s", obstacle ?: "ready");
}
