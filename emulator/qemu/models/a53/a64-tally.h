/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each A64 instruction of Armv8.0 adds to its CPU's tally. */
#ifndef EXTPMU_A64_TALLY_H
#define EXTPMU_A64_TALLY_H

#include "tally.h"

#define TALLY_A64_CONTEXTIDR_WRITE TALLY_TARGET_FIRST

/* The translator adds TALLY_BRANCH_TAKEN on a conditional branch's taken path. */
unsigned int a64_tally_kinds(uint32_t insn);

/*
 * An instruction is counted after its code, so that a fault leaves it
 * uncounted, unless that code leaves the block when it succeeds.
 */
bool a64_tally_before(uint32_t insn, unsigned int kinds);

/* Return: true only if it works on registers alone, provided that it can be decoded at all. */
bool a64_tally_cannot_fault(uint32_t insn);

#endif
