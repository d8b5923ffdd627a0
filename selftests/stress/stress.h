/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress tests share. They work on every PMU of the guest's architecture. */
#ifndef SELFTESTS_STRESS_H
#define SELFTESTS_STRESS_H

#include <stdlib.h>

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
	choices_[random() % (sizeof(choices_) / sizeof(__u64))]; \
})

/**
 * struct pmu - one PMU to stress
 * @name: its name in sysfs
 * @module: its driver
 * @event: an event that it can count
 * @per_task: whether its events can follow a task
 * @privileged: whether it wants more privilege than perf does
 * @gives_all_turns: whether its driver shares the counters out, so that perf never multiplexes
 * @prepare: what its events need; optional
 * @release: lets the module be unloaded again; optional
 * @vary: changes a random named event to one that deserves more testing; optional
 * @work: gives them something to count; optional
 * @count: makes an event happen @wanted times, and returns its count
 */
struct pmu {
	const char *name, *module, *event;
	bool per_task, privileged, gives_all_turns;
	void (*prepare)(void);
	void (*release)(void);
	void (*vary)(struct perf_event_attr *attr);
	void (*work)(void);
	__u64 (*count)(unsigned int wanted);
};

extern const struct pmu a53_firmware_pmu, a53_linux_pmu, mvp_pmu, netburst_pmu, region_pmu, sh4_pmu;

/* Those of this architecture, and then NULL. */
extern const struct pmu *const pmus[];

/* Its body has each of them in "pmu". */
#define for_each_pmu() for (const struct pmu *const *place = pmus, *pmu; (pmu = *place); place++)

void prepare_pmu(const struct pmu *pmu);
void release_pmus(void);
/* Gives its events something to count. */
void stir_pmu(const struct pmu *pmu);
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
