// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "perf.h"

#define RING_SIZE (4096 + (4 << 20))

static const char *pmu_file_in(const char *pmu, const char *folder, const char *name)
{
	static char line[256];
	char path[512];
	bool got_line;
	FILE *file;

	snprintf(path, sizeof(path), PMU_FOLDER "/%s/%s/%s", pmu, folder, name);
	file = fopen(path, "r");
	if (!file)
		return NULL;
	got_line = fgets(line, sizeof(line), file);
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return got_line ? line : NULL;
}

const char *pmu_file(const char *pmu, const char *name)
{
	return pmu_file_in(pmu, ".", name);
}

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return error;
}

void attr_add_terms(struct perf_event_attr *attr, const char *pmu, const char *terms)
{
	char *copy = strdupa(terms), *value;

	while ((value = strsep(&copy, ","))) {
		const char *term = strsep(&value, "=");
		const char *format = pmu_file_in(pmu, "format", term);
		__u64 *word = &attr->config;

		if (!format)
			errx(1, "%s has no event or term '%s'", pmu, term);
		if (!strncmp(format, "config1:", 8))
			word = &attr->config1;
		if (!strncmp(format, "config2:", 8))
			word = &attr->config2;
		*word |= (value ? strtoull(value, NULL, 0) : 1) << atoi(strchr(format, ':') + 1);
	}
}

struct perf_event_attr event_attr(const char *pmu, const char *event)
{
	const char *type = pmu_file(pmu, "type");
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.disabled = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			       PERF_FORMAT_LOST,
	};

	if (!type)
		errx(1, "there is no PMU %s", pmu);
	attr.type = atoi(type);
	attr_add_terms(&attr, pmu, pmu_file_in(pmu, "events", event) ?: event);
	return attr;
}

struct perf_event_attr sampling_attr(const char *pmu, const char *event, __u64 period)
{
	struct perf_event_attr attr = event_attr(pmu, event);

	attr.sample_period = period;
	attr.sample_type = SAMPLE_TYPE;
	return attr;
}

int event_open_on(struct perf_event_attr attr, int pid, int cpu, int leader)
{
	int fd;

	attr.disabled &= leader < 0;
	fd = syscall(SYS_perf_event_open, &attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int event_open(struct perf_event_attr attr, int leader)
{
	return event_open_on(attr, -1, 0, leader);
}

void event_enable(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "cannot enable event %d", fd);
}

void event_disable(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0))
		err(1, "cannot disable event %d", fd);
}

struct reading event_read(int fd)
{
	struct reading reading;

	if (read(fd, &reading, sizeof(reading)) != sizeof(reading))
		err(1, "cannot read event %d", fd);
	return reading;
}

__u64 event_count(int fd)
{
	return event_read(fd).count;
}

struct ring ring_map(int fd)
{
	void *page = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(1, "cannot map event %d", fd);
	return (struct ring) { .page = page };
}

void ring_unmap(struct ring *ring)
{
	munmap(ring->page, RING_SIZE);
}

const struct sample *ring_next(struct ring *ring)
{
	while (ring->position < __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE)) {
		const struct sample *sample =
			(void *)((char *)ring->page + ring->page->data_offset + ring->position);

		ring->position += sample->header.size;
		if (sample->header.type == PERF_RECORD_SAMPLE)
			return sample;
	}
	return NULL;
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

void sleep_ms(unsigned int ms)
{
	usleep(ms * 1000);
}

unsigned int slowdown(void)
{
	return atoi(getenv("KERNEL_SLOWDOWN") ?: "1");
}

void run_on_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %d", cpu);
}

void set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	errno = write_file(path, online ? "1" : "0");
	if (errno)
		err(1, "%s", path);
}

static int log_fd = -1;
static char logged[1 << 16];
static size_t logged_size;

void log_mark(void)
{
	if (log_fd < 0)
		log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (lseek(log_fd, 0, SEEK_END) < 0)
		err(1, "/dev/kmsg");
	logged_size = 0;
}

bool log_has(const char *text)
{
	ssize_t size;

	while ((size = read(log_fd, logged + logged_size, sizeof(logged) - 1 - logged_size)) > 0)
		logged_size += size;
	logged[logged_size] = '\0';
	return logged_size && strstr(logged, text);
}
