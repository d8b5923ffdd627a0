// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

const char *no_pmu(void)
{
	return pmu_file(PMU, "type") ? NULL : "there is no netburst PMU";
}

const char *no_model(void)
{
	unsigned int brand[3][4];

	for (int i = 0; i < 3; i++)
		__cpuid(0x80000002 + i, brand[i][0], brand[i][1], brand[i][2], brand[i][3]);
	if (memcmp(brand, NETBURST_BRAND, sizeof(NETBURST_BRAND)))
		return "this needs the emulated Pentium 4";
	return no_pmu();
}

bool is_second_thread(int cpu)
{
	char path[128];
	FILE *file;
	int first;

	sprintf(path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (fscanf(file, "%d", &first) != 1)
		errx(1, "cannot read %s", path);
	fclose(file);
	return first != cpu;
}

struct perf_event_attr attr_with(const char *name, const char *terms)
{
	struct perf_event_attr attr = event_attr(PMU, name);

	attr_add_terms(&attr, PMU, terms);
	return attr;
}

struct perf_event_attr user_attr(const char *name)
{
	struct perf_event_attr attr = event_attr(PMU, name);

	attr.exclude_kernel = 1;
	return attr;
}

int start_on_self(struct perf_event_attr attr, int leader)
{
	int fd = event_open_on(attr, 0, -1, leader);

	if (fd < 0)
		errx(1, "cannot open config %#llx: %s", attr.config, strerror(-fd));
	event_enable(fd);
	return fd;
}

int open_leader_for(const char *name, int pid, int cpu)
{
	int fd;

	if (!strstr(name, "front_end_event"))
		return -1;
	fd = event_open_on(event_attr(PMU, "uop_type"), pid, cpu, -1);
	if (fd < 0)
		errx(1, "cannot open uop_type: %s", strerror(-fd));
	return fd;
}

static __u64 *control(unsigned int offset)
{
	static char *page;

	if (!page) {
		int fd = open("/dev/mem", O_RDWR | O_SYNC);

		page = mmap(NULL, NETBURST_CONTROL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    NETBURST_CONTROL_BASE);
		if (page == MAP_FAILED)
			err(1, "cannot map /dev/mem");
		close(fd);
	}
	return (__u64 *)(page + offset);
}

static void control_write(unsigned int offset, __u64 value)
{
	__atomic_store_n(control(offset), value, __ATOMIC_RELEASE);
}

__u64 model_msr(unsigned int msr)
{
	return __atomic_load_n(control(NETBURST_CONTROL_MSR(msr)), __ATOMIC_ACQUIRE);
}

void model_set_switches(__u64 switches)
{
	control_write(NETBURST_CONTROL_SWITCHES, switches);
}

void model_inject(const char *event, unsigned int mask, __u64 count)
{
	control_write(NETBURST_CONTROL_ESCR, hardware_event(event)->first_escr);
	control_write(NETBURST_CONTROL_SELECT, hardware_event(event)->select);
	control_write(NETBURST_CONTROL_MASK, mask);
	control_write(NETBURST_CONTROL_INJECT, count);
}
