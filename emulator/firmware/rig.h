/* SPDX-License-Identifier: GPL-2.0 */
/* rig.S sleeps until its doorbell SGI, runs one routine and sleeps again. */
#ifndef SELFTESTS_FIRMWARE_RIG_H
#define SELFTESTS_FIRMWARE_RIG_H

#include "firmware.h"

/* The mailbox. The rig zeroes RIG_ROUTINE when it has started or finished. */
#define RIG_ROUTINE	(FIRMWARE_BASE + 0xf00000)
#define RIG_ARGUMENT	(RIG_ROUTINE + 8)

/* The routines. The result replaces the argument. */
#define RIG_LOOP		1	/* so many turns of the loop below */
#define RIG_USER_SPIN		2	/* from EL1: 2 x argument + 1 instructions at EL0 */
#define RIG_FAULTING_LOAD	3	/* from EL1: a load at EL0 that never completes */
#define RIG_DROP_TO_EL1		4	/* from EL3: start again at Secure EL1 */
#define RIG_WRITE_MDCR_EL2	5
#define RIG_WRITE_MDCR_EL3	6
#define RIG_WRITE_OSLAR		7
#define RIG_WRITE_OSDLR		8
#define RIG_WRITE_PMCR		9
#define RIG_READ_PMCR		10
#define RIG_WRITE_PMEVTYPER0	11
#define RIG_WRITE_PMEVCNTR1	12
#define RIG_READ_PMEVCNTR1	13
#define RIG_READ_PMCCNTR	14
#define RIG_WRITE_PMSWINC	15
#define RIG_WRITE_CONTEXTIDR	16
#define RIG_PSCI_CPU_OFF	17
#define RIG_ENTER_GUEST		18	/* from EL2: start again at EL1, with that VMID */

/* What a call of RIG_LOOP with n > 0 executes, from waking to sleeping. */
#define RIG_LOOP_INSTRUCTIONS(n)	(15 * (n) + 12)
#define RIG_LOOP_LOADS(n)		(4 * (n) + 3)
#define RIG_LOOP_STORES(n)		(3 * (n) + 3)
#define RIG_LOOP_TAKEN_BRANCHES(n)	(3 * (n) + 2)
#define RIG_LOOP_DIRECT_BRANCHES(n)	(3 * (n) + 1)
#define RIG_LOOP_CONDITIONAL_BRANCHES(n) (2 * (n))
#define RIG_LOOP_RETURNS(n)		((n) + 1)

#endif
