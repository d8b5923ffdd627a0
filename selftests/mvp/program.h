/* SPDX-License-Identifier: GPL-2.0 */
/* The encoding of MVP programs. */
#ifndef SELFTESTS_MVP_PROGRAM_H
#define SELFTESTS_MVP_PROGRAM_H

#include <extpmu/mvp.h>

#define MAX_LENGTH 1024	/* of a dimension or a loop */

enum element {
	UINT8 = 0x0000, INT8 = 0x1000, BINARY16 = 0x2000, RESERVED_TYPE = 0x3000,
	PAIR = 0x4000,	/* to be ORed with one of those */
};

/* For an array's dim[], with an element in dim[0]. */
#define DIM(length, stride)	(((length) - 1) | ((stride) & 0xfff) << 16)

/* For a loop's cfg and rst. */
#define TIMES(count)		((count) - 1)
#define ON_EXIT(array, dim)	(1u << (12 + 4 * (array) + (dim)))

/* For an instruction's operands. An input is a register ORed with modifiers. */
enum modifier { ZERO_REAL = 0x10, NEGATE_REAL = 0x20, ZERO_IMAG = 0x40, NEGATE_IMAG = 0x80 };
#define OPERANDS(z, x, y, a)	((x) | (y) << 8 | (a) << 16 | (z) << 28)

/* For its streams. */
#define STEP(dim)		(1u << (dim))
#define LOAD0(reg, array, steps) ((reg) | 8 | (array) << 4 | (steps) << 7)
#define LOAD1(reg, array, steps) (LOAD0(reg, array, steps) << 10)
#define STORE(reg, array, steps) (LOAD0(reg, array, steps) << 20)

/* For its control. */
enum operation {
	NOOP = 0x000, CLEAR = 0x001, COPY = 0x041, ADDR = 0x04a, ADDC = 0x14e, MAX2A = 0x153,
	MULC = 0x18d, MULR2A = 0x197, SQRMAGC2 = 0x19d, MACC = 0x1cd, AACC = 0x1ce,
	MAXAC2 = 0x1d3, CLIP2A = 0x1d5, MACR2A = 0x1d7,
};

#define OP(operation)		((__u32)(operation) << 20)
#define BEGIN(loop)		(1u << 2 * (loop))
#define END(loop)		(2u << 2 * (loop))
#define ENDPROG			0x80000000u

/* The value of an ALU register. */
static inline __u32 pair_of(_Float16 real, _Float16 imag)
{
	union {
		_Float16 halves[2];
		__u32 bits;
	} pair = { { real, imag } };

	return pair.bits;
}

#endif
