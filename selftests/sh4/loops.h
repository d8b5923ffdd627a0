/* SPDX-License-Identifier: GPL-2.0 */
/* Loops whose every instruction is known. @turns is at least 1. */
#ifndef SELFTESTS_SH4_LOOPS_H
#define SELFTESTS_SH4_LOOPS_H

void loop_of_branches(unsigned int turns);
void loop_of_calls(unsigned int turns);
void loop_of_fpu(unsigned int turns);
void loop_of_accesses(unsigned int turns);
/* One TRAPA a turn, which offers the CPU to other tasks. */
void loop_of_yields(unsigned int turns);

#endif
