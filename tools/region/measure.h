/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of extpmu region. On bad input, each ends the program with the reason. */
#ifndef TOOLS_REGION_H
#define TOOLS_REGION_H

#include <linux/perf_event.h>
#include <signal.h>

#include <extpmu/region.h>

#include "util/command.h"
#include "extpmu.h"

#define REGION_PMU	PMU_FOLDER "/region"
#define REGION_MODES	(EXTPMU_REGION_DROPPED + 1)

/* region_trigger.c */
struct trigger {
	const char *kind, *data;
	bool is_data;
	/* NULL for the kernel, and for data at a fixed address. */
	const char *file;
	/* As the driver takes it. Data in a file has none until trigger_relocate(). */
	const char *address;
	unsigned int size;
	/* For data in a file: its distance from the file's first mapping. */
	__u64 from_base;
};

void trigger_parse(struct trigger *trigger, const char *option, const char *text);
/* Return: false while the trigger's address waits for @pid to map its file. */
bool trigger_relocate(struct trigger *trigger, pid_t pid);

/* region_config.c. The region lasts until region_remove() or exit(). */
void region_create(void);
void region_set_kind(const char *role, const struct trigger *trigger);
void region_set_place(const char *role, const struct trigger *trigger);
void region_enable(bool enabled);
unsigned int region_id(void);
void region_remove(void);
/* Ends the program with what the driver logged, and then @what and errno. */
__noreturn void region_fail(const char *what);

/* region_histogram.c. Exact below 256, and within 1/128 of a count above. */
#define HISTOGRAM_STEP_BITS 7

struct histogram {
	__u64 buckets[(64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS];
	__u64 passes;
};

void histogram_add(struct histogram *histogram, __u64 count);
void histogram_print(const struct histogram *histogram, __u64 min, __u64 max);

/* region_source.c */
#define MAX_SOURCE_EVENTS 3

struct source {
	const char *name;
	/* The first event, with each of the others added or subtracted. */
	struct perf_event_attr events[MAX_SOURCE_EVENTS];
	size_t event_count;
	bool subtracts;
};

/* Takes the first event off a list such as perf's -e, which ends up NULL. */
void source_from_events(struct source *source, char **list);
void source_from_item(struct source *source, const char *text, bool user_only);
/* Applies "term=value,name,...", as the files in the PMU's folder define them. */
void attr_from_terms(struct perf_event_attr *attr, const char *pmu, const char *terms);

/* region_measure.c */
struct measurement {
	struct source source;
	__u64 statistics[REGION_MODES];
	struct histogram histogram;

	/* private: */
	struct thread_events {
		int modes[REGION_MODES];
	} *threads;
	size_t thread_count;
	struct ring {
		int fd;
		struct perf_event_mmap_page *page;
	} *rings;
	__u64 latest_time, latest_count;
};

/* Opens disabled events, which threads and children inherit. A dead thread is passed over. */
void measurement_add_thread(struct measurement *measurement, pid_t thread, bool enable_on_exec);
void measurement_take_samples(struct measurement *measurement);
void measurement_finish(struct measurement *measurement);
void measurements_close(void);

/* region_command.c */
/* Runs the command only until it has mapped the file of a data trigger. */
void command_run_until_mapped(struct command *command, bool *traced, struct trigger *trigger);
void command_untrace(struct command *command);

#endif
