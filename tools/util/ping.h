/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_UTIL_PING_H
#define TOOLS_UTIL_PING_H

#include <stdbool.h>

/*
 * Return: whether that CPU can run a task within @ms. Opening an event on a CPU that spins
 * with its interrupts off would wait for as long as that lasts, and could not be killed.
 */
bool ping_cpu(int cpu, int ms);
/* Return: whether the tasks on that CPU let one of that real-time priority run within @ms. */
bool ping_cpu_at(int cpu, int priority, int ms);

#endif
