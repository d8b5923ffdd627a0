// SPDX-License-Identifier: GPL-2.0
/* The MVPs' part of extpmu status. */

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/mvp.h"

/* Return: 0 if this user can count, or an errno. */
static int try_counting(const char *pmu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	char *type = read_line(text_of("%s/type", pmu));
	char *cpu = read_line(text_of("%s/cpumask", pmu));
	int fd;

	if (!type || !cpu)
		return errno;
	attr.type = atoi(type);
	fd = syscall(SYS_perf_event_open, &attr, -1, atoi(cpu), -1, 0);
	return fd < 0 ? errno : close(fd);
}

static bool explain_pmu(const char *pmu)
{
	char *node = text_of("/dev/mvp%s", strrchr(pmu, '_') + 1);
	int error = try_counting(pmu);

	printf("%s: ", basename(pmu));
	if (error == EACCES || error == EPERM)
		puts("unusable by this user\n  Run as root, or with CAP_PERFMON.");
	else if (error)
		printf("unusable: %s\n", strerror(error));
	else if (access(node, R_OK | W_OK))
		printf("ready\n  This user can count, but cannot run programs: %s: %m.\n", node);
	else
		puts("ready");
	return !error;
}

/* Linux makes a platform device of each enabled node, whether or not a driver takes it. */
static size_t explain_unbound_nodes(void)
{
	size_t unbound = 0;
	glob_t devices;

	if (glob("/sys/bus/platform/devices/*", 0, NULL, &devices))
		return 0;
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];

		if (!file_says(device, "of_node/compatible", "silabs,mvp") ||
		    !access(text_of("%s/driver", device), F_OK))
			continue;
		unbound++;
		printf("the MVP %s has no PMU: ", basename(device));
		if (access("/sys/module/extpmu_mvp", F_OK))
			puts("the driver is not loaded\n  Run 'modprobe extpmu_mvp'.");
		else
			puts("the driver rejected its node\n  'dmesg | grep mvp' says why.");
	}
	globfree(&devices);
	return unbound;
}

bool mvp_status(size_t *count)
{
	bool usable = true;
	size_t unbound;
	glob_t pmus;

	if (glob(MVP_PMUS, 0, NULL, &pmus))
		pmus = (glob_t) {};
	for (size_t i = 0; i < pmus.gl_pathc; i++)
		usable &= explain_pmu(pmus.gl_pathv[i]);
	unbound = explain_unbound_nodes();
	*count = pmus.gl_pathc + unbound;
	globfree(&pmus);
	return usable && !unbound;
}
