/* SPDX-License-Identifier: GPL-2.0 */
/* Code with passes of known lengths. A tick is one getppid system call. */
#ifndef SELFTESTS_REGION_MARKS_H
#define SELFTESTS_REGION_MARKS_H

void begin(void);
void finish(void);
void tick(unsigned int ticks);
/* Calls the three above. */
void pass(unsigned int ticks);
/* Ticks once before and once after it calls itself. At depth 1 it calls @bottom, if any. */
void recurse(unsigned int depth, void (*bottom)(void));

/* Runs 1 + 2 * @turns instructions before spin_end, and then 2 more. */
void spin(unsigned long turns);
void spin_end(void);

extern int flag;
void set_flag(int value);
int get_flag(void);
/* Its first instruction is the store, and stored is its second. */
void store(int *to, int value);
void stored(void);

#endif
