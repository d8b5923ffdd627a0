/* SPDX-License-Identifier: GPL-2.0 */
/* For tests that halt the firmware's core. */
#ifndef SELFTESTS_A53_HALTS_H
#define SELFTESTS_A53_HALTS_H

#include "../../emulator/firmware/checksum.h"
#include "reads.h"

#define CTI_FRAME(core)	(0xfec20000ul + (core) * 0x100000)

#define DBGDTRRX	0x080
#define EDSCR		0x088
#define EDPRSR_HALTED	0x10
#define CTIGATE		0x140
#define CTITRIGOUTSTATUS 0x134

#define STACK_LIMIT	2048

/* Returns once checksum.elf has done its first round, with no halt. */
void start_checksum(int el);
__u64 checksum_word(unsigned int offset);
/* Return: whether it still runs, and every round has had the checksum of the first. */
bool checksum_holds(void);

/* Return: how many the core has taken while halted, since start_checksum(). */
__u64 debug_exceptions(void);

bool is_halted(void);
__u64 halts(void);

/* At the highest rate that the driver allows. */
struct perf_event_attr stack_attr(const char *pmu);
/* Enables the event for at least so many more halts. */
void halt_for(int fd, unsigned int count);

/* Return: how many bus accesses a halt takes at most, once Linux reads the stack. */
unsigned int accesses_in_a_halt(void);

#endif
