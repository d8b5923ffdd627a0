/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions whose sizes the assembler has noted. They are never run. */
#ifndef SELFTESTS_REGION_SPECIMENS_H
#define SELFTESTS_REGION_SPECIMENS_H

/* Two copies of the same code, with and without an entry in the tables for exceptions. */
extern const char unwound[], bare[];
/* The offsets of its instructions, and of its end. */
extern const unsigned char starts[], starts_end[];
/* On arm64, between a load-exclusive and its store. */
extern const char in_an_atomic[];

#endif
