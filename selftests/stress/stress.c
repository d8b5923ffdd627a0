// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

const struct pmu *const pmus[] = {
#ifdef __aarch64__
	&a53_firmware_pmu, &a53_linux_pmu, &mvp_pmu, &region_pmu,
#elif defined(__x86_64__)
	&netburst_pmu, &region_pmu,
#elif defined(__sh__)
	&sh4_pmu,
#endif
	NULL
};

void prepare_pmu(const struct pmu *pmu)
{
	if (pmu->prepare)
		pmu->prepare();
}

void release_pmus(void)
{
	for_each_pmu()
		if (pmu->release)
			pmu->release();
}

void stir_pmu(const struct pmu *pmu)
{
	if (pmu->work)
		pmu->work();
}

struct perf_event_attr usual_attr(const struct pmu *pmu)
{
	struct perf_event_attr attr = event_attr(pmu->name, pmu->event);

	attr.disabled = 0;
	attr.inherit = pmu->per_task;
	return attr;
}

int open_usual(const struct pmu *pmu)
{
	if (pmu->per_task)
		return event_open_on(usual_attr(pmu), 0, -1, -1);
	return event_open(usual_attr(pmu), -1);
}

unsigned int amount(unsigned int brief, unsigned int full)
{
	return strcmp(getenv("STRESS") ?: "", "full") ? brief : full;
}

void seed(void)
{
	srandom(strtoul(getenv("STRESS_SEED") ?: "1", NULL, 0));
}

bool one_in(unsigned int chances)
{
	return random() % chances == 0;
}

__u64 random_word(void)
{
	return (__u64)random() << 33 ^ (__u64)random() << 16 ^ random();
}

int load_module(const char *name)
{
	char path[64];
	int fd, error;

	snprintf(path, sizeof(path), "/lib/modules/%s.ko", name);
	fd = open(path, O_RDONLY);
	error = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	close(fd);
	return error;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

/* A removed region lets go of the module from a workqueue. */
int unload_when_idle(const char *module)
{
	int error;

	for (int tries = 0; (error = unload_module(module)) == EWOULDBLOCK && tries < 1000; tries++)
		sleep_ms(10);
	return error == ENOENT ? 0 : error;
}
