/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress tests share. They work on every PMU of the guest's architecture. */
#ifndef SELFTESTS_STRESS_H
#define SELFTESTS_STRESS_H

#include <sys/types.h>

#include "../lib/perf.h"

/* The guest's own time limit is what finds a hang. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1000000

/* @full if the environment has STRESS=full, and otherwise @brief. */
unsigned int amount(unsigned int brief, unsigned int full);
/* Seeds random() from STRESS_SEED, or with 1. */
void seed(void);
bool one_in(unsigned int chances);
__u64 random_word(void);

#define ONE_OF(...) ({ \
	const __u64 choices_[] = { __VA_ARGS__ }; \
	choices_[random() % (sizeof(choices_) / sizeof(choices_[0]))]; \
})

/**
 * struct pmu - one PMU to stress
 * @name: its name in sysfs
 * @module: its driver
 * @event: an event that it can count
 * @per_task: whether its events can follow a task
 * @privileged: whether it wants more privilege than perf does
 * @prepare: what its events need; optional
 * @work: gives them something to count; optional
 */
struct pmu {
	const char *name, *module, *event;
	bool per_task, privileged;
	void (*prepare)(void);
	void (*work)(void);
};

/* It ends with an empty entry. */
extern const struct pmu pmus[];
#define for_each_pmu(pmu) for (const struct pmu *pmu = pmus; pmu->name; pmu++)

/* Undoes every PMU's prepare. */
void release_pmus(void);
/* @pmu's usual event, enabled. */
struct perf_event_attr usual_attr(const struct pmu *pmu);
/* Opens it on this task, or else on CPU 0. Return: as event_open(). */
int open_usual(const struct pmu *pmu);

/* These return 0 or an errno. */
int load_module(const char *name);
int unload_module(const char *name);
/* Succeeds if it was not loaded, too. */
int unload_when_idle(const char *module);

#endif
