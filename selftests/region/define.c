// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "define.h"

#define SYSCALL_TRACEPOINT "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"

static char *folder;

static char *hex(unsigned long number)
{
	char *text;

	if (asprintf(&text, "%#lx", number) < 0)
		err(1, "asprintf");
	return text;
}

static int number_in(const char *path)
{
	FILE *file = fopen(path, "r");
	int number;

	if (!file || fscanf(file, "%d", &number) != 1)
		err(1, "%s", path);
	fclose(file);
	return number;
}

struct trigger in_code(const char *kind, const void *address)
{
	unsigned long start, end, offset, wanted = (unsigned long)address;
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%lx %*s %lx", &start, &end, &offset) == 3 &&
		    start <= wanted && wanted < end) {
			fclose(maps);
			return (struct trigger) { kind, strdup(strchr(line, '/')),
						  hex(wanted - start + offset) };
		}
	}
	errx(1, "nothing is mapped at %p", address);
}

struct trigger in_kernel(const char *kind, const char *address)
{
	return (struct trigger) { .kind = kind, .address = address };
}

struct trigger on_data(const char *kind, const int *address, const char *data)
{
	return (struct trigger) { kind, .address = hex((unsigned long)address), .data = data };
}

struct trigger on_flag(const char *kind, const char *data)
{
	return on_data(kind, &flag, data);
}

void regions_clear(void)
{
	glob_t found;

	if (glob(REGIONS "/*", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		rmdir(found.gl_pathv[i]);
	globfree(&found);
}

const char *region_file(const char *name)
{
	static char path[256];

	snprintf(path, sizeof(path), "%s%s%s", folder, *name ? "/" : "", name);
	return path;
}

int region_make(void)
{
	folder = mkdtemp(strdup(REGIONS "/test.XXXXXX"));
	if (!folder)
		err(1, "cannot make a region");
	return number_in(region_file("id"));
}

static int set(const char *role, const char *name, const char *text)
{
	char file[32];

	snprintf(file, sizeof(file), "%s/%s", role, name);
	return text ? write_file(region_file(file), text) : 0;
}

static int set_trigger(const char *role, struct trigger trigger)
{
	return set(role, "kind", trigger.kind) ?: set(role, "path", trigger.path) ?:
	       set(role, "address", trigger.address) ?: set(role, "size", trigger.size) ?:
	       set(role, "data", trigger.data);
}

int region_try(struct trigger start, struct trigger end)
{
	return set_trigger("start", start) ?: set_trigger("end", end) ?: set(".", "enabled", "1");
}

bool start_is_refused(struct trigger start, const char *cause)
{
	region_make();
	log_mark();
	return region_try(start, in_code("exec", finish)) == EINVAL && log_has(cause);
}

int region_define(struct trigger start, struct trigger end)
{
	int id;

	regions_clear();
	id = region_make();
	errno = region_try(start, end);
	if (errno)
		err(1, "cannot define a region");
	return id;
}

int region_define_usual(void)
{
	return region_define(in_code("exec", begin), in_code("exec", finish));
}

struct perf_event_attr region_attr(int id, int mode)
{
	struct perf_event_attr attr;
	char terms[32];

	snprintf(terms, sizeof(terms), "id=%d,mode=%d", id, mode);
	attr = event_attr("region", terms);
	attr.disabled = 0;
	attr.inherit = 1;
	return attr;
}

struct perf_event_attr source_attr(__u32 type, __u64 config)
{
	struct perf_event_attr attr = region_attr(0, 0);

	attr.type = type;
	attr.config = config;
	return attr;
}

int open_ticks(int cpu, int leader)
{
	int fd = event_open_on(source_attr(PERF_TYPE_TRACEPOINT, number_in(SYSCALL_TRACEPOINT)), 0,
			       cpu, leader);
	char filter[32];

	snprintf(filter, sizeof(filter), "id == %d", SYS_getppid);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter))
		errx(1, "cannot count ticks: %s", strerror(fd < 0 ? -fd : errno));
	return fd;
}

int open_on_self(struct perf_event_attr attr, int leader)
{
	return event_open_on(attr, 0, -1, leader);
}

struct statistics statistics_open(int id, int leader)
{
	struct statistics statistics;

	for (int mode = 0; mode < MODES; mode++) {
		statistics.fds[mode] = open_on_self(region_attr(id, mode), leader);
		if (statistics.fds[mode] < 0)
			errx(1, "cannot open mode %d: %s", mode, strerror(-statistics.fds[mode]));
	}
	return statistics;
}

void statistics_close(const struct statistics *statistics)
{
	for (int mode = 0; mode < MODES; mode++)
		close(statistics->fds[mode]);
}

static const char *counts_of(const struct statistics *statistics, const int *modes)
{
	static char text[128];
	size_t length = 0;

	for (; *modes >= 0; modes++)
		length += sprintf(text + length, " %llu", event_count(statistics->fds[*modes]));
	return text + 1;
}

const char *five_of(const struct statistics *statistics)
{
	return counts_of(statistics, (int[]) { EXTPMU_REGION_PASSES, EXTPMU_REGION_NEW,
					       EXTPMU_REGION_MIN, EXTPMU_REGION_MAX,
					       EXTPMU_REGION_TOTAL, -1 });
}

const char *rest_of(const struct statistics *statistics)
{
	return counts_of(statistics, (int[]) { EXTPMU_REGION_STARTS, EXTPMU_REGION_DROPPED,
					       EXTPMU_REGION_STRAYS, -1 });
}

struct statistics measure_ticks(struct trigger start, struct trigger end)
{
	int id = region_define(start, end);

	return statistics_open(id, open_ticks(-1, -1));
}
