/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NETBURST_LOOP_H
#define NETBURST_LOOP_H

/* What one turn of the loop executes. */
#define LOOP_INSTRUCTIONS	17
#define LOOP_UNTAKEN		5
#define LOOP_TAKEN		7
#define LOOP_CONDITIONAL	6
#define LOOP_CALLS		2
#define LOOP_RETURNS		2
/* A jump, a call and both returns. */
#define LOOP_INDIRECT		4

/* @turns is at least 1. */
void known_loop(unsigned long turns);

#endif
