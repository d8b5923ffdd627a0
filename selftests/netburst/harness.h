/* SPDX-License-Identifier: GPL-2.0 */
/* What this suite's programs share: opening events, and the model's control block. */
#ifndef NETBURST_HARNESS_H
#define NETBURST_HARNESS_H

#include "../lib/perf.h"
#include "../../emulator/qemu/models/netburst/netburst-control.h"
#include "events.h"
#include "loop.h"

#define PMU "netburst"

/* A test that skips, for the reason that @why_not returns, unless that is NULL. */
#define TEST_UNLESS(why_not, name)					\
	static void name##_body(struct __test_metadata *_metadata);	\
	TEST(name)							\
	{								\
		const char *reason = why_not();				\
									\
		if (reason)						\
			SKIP(break, "%s", reason);			\
		else							\
			name##_body(_metadata);				\
	}								\
	static void name##_body(struct __test_metadata *_metadata)

const char *no_pmu(void);
const char *no_model(void);

bool is_second_thread(int cpu);

/* As perf reads "@name,@terms". */
struct perf_event_attr attr_with(const char *name, const char *terms);
struct perf_event_attr user_attr(const char *name);
/* An enabled event on this task. It ends the test if it is refused. */
int start_on_self(struct perf_event_attr attr, int leader);
/*
 * Return: the leader that the event @name needs, disabled and opened on @pid and @cpu,
 * or -1 if it needs none.
 */
int open_leader_for(const char *name, int pid, int cpu);

__u64 model_msr(unsigned int msr);
void model_set_switches(__u64 switches);
/* The events happen on the calling CPU, in user mode. */
void model_inject(const char *event, unsigned int mask, __u64 count);

#endif
