/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu where --stacks: one backtrace. */
#ifndef TOOLS_CMD_WHERE_STACK_H
#define TOOLS_CMD_WHERE_STACK_H

#include "pmu/stacks.h"
#include "profile/atlas.h"

/* Return: false, after a message, if the driver refuses to halt the core. */
bool print_backtrace(const struct atlas *atlas, const struct stack_limits *limits);

#endif
