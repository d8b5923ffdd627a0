/* SPDX-License-Identifier: GPL-2.0 */
/* Regions and their events, for tests. A call that should work ends the test if it fails. */
#ifndef SELFTESTS_REGION_DEFINE_H
#define SELFTESTS_REGION_DEFINE_H

#include <extpmu/region.h>

#include "../lib/perf.h"
#include "marks.h"

/* The harness's own limit would let a slow host fail a guest that runs in real time. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define REGIONS "/sys/kernel/config/" EXTPMU_REGION_FOLDER
#define MODES (EXTPMU_REGION_STRAYS + 1)

/* The text of a trigger's files. NULL leaves one alone. */
struct trigger {
	const char *kind, *path, *address, *size, *data;
};

/* For code in this program or its libraries. */
struct trigger in_code(const char *kind, const void *address);
struct trigger in_kernel(const char *kind, const char *address);
struct trigger on_data(const char *kind, const int *address, const char *data);
struct trigger on_flag(const char *kind, const char *data);

/* Removes every region that is not in use. */
void regions_clear(void);
/* Return: the number of a new, empty region, which the calls below then mean. */
int region_make(void);
/* Return: the path of one of its files, valid until the next call. */
const char *region_file(const char *name);
/* Return: 0, or the errno of the first write that fails. Enables the region. */
int region_try(struct trigger start, struct trigger end);
/* Return: whether a new region with that start gets EINVAL, and @cause in the log. */
bool start_is_refused(struct trigger start, const char *cause);
/* Clears, makes and tries. Return: the number. */
int region_define(struct trigger start, struct trigger end);
/* The same, from begin() to finish(). */
int region_define_usual(void);

/* Enabled and inherited. */
struct perf_event_attr region_attr(int id, int mode);
struct perf_event_attr source_attr(__u32 type, __u64 config);
/* Return: an enabled and inherited event that counts the calling thread's ticks. */
int open_ticks(int cpu, int leader);
/* Return: a descriptor for the calling thread, or a negative errno. */
int open_on_self(struct perf_event_attr attr, int leader);

struct statistics {
	int fds[MODES];
};

/* Opens every mode. @leader is their source, or -1 for the event opened last. */
struct statistics statistics_open(int id, int leader);
void statistics_close(const struct statistics *statistics);
/* Return: "passes new min max total", valid until the next call. */
const char *five_of(const struct statistics *statistics);
/* The same for "starts dropped strays". */
const char *rest_of(const struct statistics *statistics);

/* Defines a region, and measures this thread's ticks in it. */
struct statistics measure_ticks(struct trigger start, struct trigger end);

#endif
