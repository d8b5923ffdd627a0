/* SPDX-License-Identifier: GPL-2.0 */
/* Running COMMAND only until the address of its data is known. */
#ifndef TOOLS_REGION_COMMAND_H
#define TOOLS_REGION_COMMAND_H

#include "region/trigger.h"
#include "util/command.h"

/* @traced says whether an earlier call has started the command. It is left stopped. */
int command_run_until_mapped(struct command *command, bool *traced, struct trigger *trigger);
/* Lets a command go on that the call above has started. */
void command_untrace(struct command *command);

#endif
