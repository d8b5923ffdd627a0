/* SPDX-License-Identifier: GPL-2.0 */
/* What is read from the firmware with each sample, and what each word of that means. */
#ifndef TOOLS_TASKS_PLAN_H
#define TOOLS_TASKS_PLAN_H

#include "firmware/rtos.h"
#include "pmu/reads.h"

#define MAX_WATCHES	8
/* The RTOS's variables come first, by enum rtos_variable. */
#define FIRST_WATCH	RTOS_VARIABLES
#define MAX_VALUES	(FIRST_WATCH + MAX_WATCHES)

enum task_source { TASKS_NONE, TASKS_AUTO, TASKS_MEMORY, TASKS_CONTEXTIDR, TASK_SOURCES };

/* As --tasks takes them. */
extern const char * const task_source_names[TASK_SOURCES];

/* Linux can map the firmware's memory in two ways. At most one need show current values. */
enum view { UNCACHED = EXTPMU_A53_UNCACHED, CACHED = EXTPMU_A53_CACHED, VIEWS };

/* What the user asks for. */
struct plan_request {
	enum task_source source;
	const char *watches[MAX_WATCHES];
	size_t watch_count;
};

struct plan_value {
	char *name;
	struct variable variable;
	/* Through which views it is recorded, if any. */
	bool through[VIEWS];
};

/* A condition that takes a sample away from the running task. */
struct plan_state {
	enum state_kind { STATE_STARTUP, STATE_INTERRUPT, STATE_IDLE, STATE_KINDS } kind;
	/* The RTOS's variable that it tests, or RTOS_VARIABLES for the PC. */
	enum rtos_variable variable;
	__u64 least, most;
};

struct plan {
	struct catalogue catalogue;
	/* Its type is NULL if there is none, and then only variables are watched. */
	struct rtos rtos;
	/* Not TASKS_AUTO once the trial is over. */
	enum task_source source;
	/* Whether the RTOS's variables are within the driver's reach, and through which view. */
	bool reads_rtos;
	enum view view;

	struct plan_state states[EXTPMU_A53_MAX_STATES];
	size_t state_count;
	struct plan_value values[MAX_VALUES];
	size_t value_count;
};

/* Finds what the request needs in the images, or says what they lack. Close it in any case. */
int plan_open(struct plan *plan, const struct imageset *images, const struct plan_request *request);
void plan_close(struct plan *plan);
/* There must be room for it. */
int plan_add_watch(struct plan *plan, const char *text);
/* Takes the variables of another of the RTOS's CPUs. */
int plan_set_cpu(struct plan *plan, size_t cpu);

/* One sample's values, by their place in the plan and by view. */
struct observation {
	__u64 words[MAX_VALUES][VIEWS];
	__u32 contextidr;
};

/* Return: whether an observation has that word. */
bool plan_observes(const struct plan *plan, size_t value, enum view view);
/* Return: false if the reading does not fit the plan. */
bool plan_observe(struct observation *observation, const struct plan *plan,
		  const struct reading *reading);

#endif
