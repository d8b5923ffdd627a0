/* SPDX-License-Identifier: GPL-2.0 */
/* The mailbox of checksum.S, in memory that its image does not use. */
#ifndef SELFTESTS_FIRMWARE_CHECKSUM_H
#define SELFTESTS_FIRMWARE_CHECKSUM_H

#include "firmware.h"

#define CHECKSUM_MAILBOX	(FIRMWARE_BASE + 0xd00000)

/* Offsets of 64-bit words, which the test clears before it starts the firmware. */
#define CHECKSUM_ROUNDS		0
#define CHECKSUM_FIRST		8
/* Rounds whose checksum was not that of the first. */
#define CHECKSUM_WRONG		16
#define CHECKSUM_DOORBELLS	24
/* If not 0, the firmware stops, with this in its stack pointer. */
#define CHECKSUM_WILD_SP	32
#define CHECKSUM_WORDS		5

/* The stack holds this many words: a counter that changes, then each word's own number. */
#define CHECKSUM_STACK_WORDS	1024

#endif
