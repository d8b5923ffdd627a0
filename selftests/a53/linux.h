/* SPDX-License-Identifier: GPL-2.0 */
/* Work for the cores that Linux runs. */
#ifndef SELFTESTS_A53_LINUX_H
#define SELFTESTS_A53_LINUX_H

#include <sys/types.h>

#include "rig.h"

/* Linux runs on it, but its counters are ours. */
#define OUR_CORE	2
#define OUR_PMU		"a53_pmu_2"

/* A child that stays in user mode on that CPU, or calls the kernel, until stopped. */
pid_t start_spinner(int cpu);
pid_t start_syscaller(int cpu);
void stop_child(pid_t child);
/* Runs a KVM guest that only spins, at EL0 or EL1. Only Debian's kernel has KVM. */
void run_kvm_guest(int el, unsigned int ms);

/* Return: how many more user loads a run of @turns adds to @fd than a run of none. */
__u64 count_user_loads(int fd, int cpu, __u64 turns);
/* Counts the loads of user mode alone, so interrupts change nothing. */
struct perf_event_attr user_loads_attr(const char *pmu);

#endif
