// SPDX-License-Identifier: GPL-2.0-or-later
/* The ALU: the 14 operations that the vendor's kernels pin down, in binary16. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "fpu/softfloat.h"
#include "mvp.h"

enum {
	NOOP = 0x000, CLEAR = 0x001, COPY = 0x041, ADDR = 0x04a, ADDC = 0x14e, MAX2A = 0x153,
	MULC = 0x18d, MULR2A = 0x197, SQRMAGC2 = 0x19d, MACC = 0x1cd, AACC = 0x1ce,
	MAXAC2 = 0x1d3, CLIP2A = 0x1d5, MACR2A = 0x1d7,
};

#define OP_READS_X BIT(8)
#define OP_READS_Y BIT(7)

/* The vendor names these, but no source gives their formulas. */
static const uint16_t unconfirmed_ops[] = {
	0x042, 0x043, 0x044, 0x045, 0x046, 0x047, 0x048, 0x049, 0x04b, 0x04c,
	0x124, 0x154, 0x15e, 0x15f, 0x161, 0x162, 0x163, 0x198, 0x19a, 0x19b,
	0x19c, 0x1a0, 0x1cf, 0x1d0, 0x1d1, 0x1d2, 0x1d4, 0x1d6, 0x1d8, 0x1d9,
};

struct pair {
	float16 r, i;
};

static float16 modify(float16 value, unsigned int zero_and_negate)
{
	if (zero_and_negate & 1)
		value = float16_zero;
	return zero_and_negate & 2 ? float16_chs(value) : value;
}

static struct pair input(struct mvp *mvp, uint8_t selector)
{
	uint32_t value = mvp->regs[R_ALUSTATE + (selector & 7)];

	return (struct pair) { modify(value, selector >> 4), modify(value >> 16, selector >> 6) };
}

/* Return: false if @op does not treat the two halves alike. */
static bool per_half(unsigned int op, float16 x, float16 y, float16 a, float16 *z, float_status *fp)
{
	switch (op) {
	case CLEAR:
		*z = float16_zero;
		return true;
	case COPY:
		*z = a;
		return true;
	case ADDC:
		*z = float16_add(x, a, fp);
		return true;
	case MAX2A:
		*z = float16_max(x, a, fp);
		return true;
	case MULR2A:
		*z = float16_mul(x, y, fp);
		return true;
	case AACC:
		*z = float16_add(float16_add(x, y, fp), a, fp);
		return true;
	case MAXAC2:
		*z = float16_max(float16_max(x, y, fp), a, fp);
		return true;
	case CLIP2A:
		*z = float16_min(float16_max(a, x, fp), y, fp);
		return true;
	case MACR2A:
		*z = float16_muladd(x, y, a, 0, fp);
		return true;
	}
	return false;
}

static struct pair complex_muladd(struct pair x, struct pair y, struct pair a, float_status *fp)
{
	return (struct pair) {
		float16_muladd(x.r, y.r, float16_muladd(float16_chs(x.i), y.i, a.r, 0, fp), 0, fp),
		float16_muladd(x.r, y.i, float16_muladd(x.i, y.r, a.i, 0, fp), 0, fp),
	};
}

static float16 square_magnitude(struct pair x, float_status *fp)
{
	return float16_muladd(x.r, x.r, float16_mul(x.i, x.i, fp), 0, fp);
}

/* Return: false if @op is none of the 14. */
static bool compute(unsigned int op, struct pair x, struct pair y, struct pair a, struct pair *z,
		    float_status *fp)
{
	/* Adding this changes no value, not even a zero's sign. */
	const float16 nothing = float16_chs(float16_zero);

	switch (op) {
	case ADDR:
		*z = (struct pair) { float16_add(a.r, a.i, fp), float16_zero };
		return true;
	case MULC:
		*z = complex_muladd(x, y, (struct pair) { nothing, nothing }, fp);
		return true;
	case MACC:
		*z = complex_muladd(x, y, a, fp);
		return true;
	case SQRMAGC2:
		*z = (struct pair) { square_magnitude(x, fp), square_magnitude(y, fp) };
		return true;
	}
	return per_half(op, x.r, y.r, a.r, &z->r, fp) && per_half(op, x.i, y.i, a.i, &z->i, fp);
}

/* Any result would be a guess, so the program gets none. */
static void reject(struct mvp *mvp, unsigned int op)
{
	for (size_t i = 0; i < ARRAY_SIZE(unconfirmed_ops); i++) {
		if (op == unconfirmed_ops[i]) {
			qemu_log_mask(LOG_UNIMP, "mvp: ALU operation %#x is unimplemented\n", op);
			mvp->tally[MVP_TALLY_UNIMPLEMENTED]++;
		}
	}
	mvp_fault(mvp, FLAG_ALUFAULT, 0);
}

bool mvp_alu(struct mvp *mvp, unsigned int op, uint32_t selectors, struct mvp_issue *issue)
{
	unsigned int output = extract32(selectors, 28, 3);
	struct pair z;

	if (op == NOOP)
		return true;

	set_float_exception_flags(0, &mvp->fp);
	if (!compute(op, input(mvp, selectors), input(mvp, selectors >> 8),
		     input(mvp, selectors >> 16), &z, &mvp->fp)) {
		reject(mvp, op);
		return false;
	}
	mvp->regs[R_ALUSTATE + output] = deposit32(z.r, 16, 16, z.i);

	if (float16_is_any_nan(z.r) || float16_is_any_nan(z.i))
		mvp->slice.flags |= FLAG_ALUNAN;
	if (get_float_exception_flags(&mvp->fp) & float_flag_overflow)
		mvp->slice.flags |= FLAG_ALUOF;
	if (get_float_exception_flags(&mvp->fp) & float_flag_underflow)
		mvp->slice.flags |= FLAG_ALUUF;

	issue->written = BIT(output);
	if (op & OP_READS_X)
		issue->read_as_x_or_y |= BIT(extract32(selectors, 0, 3));
	if (op & OP_READS_Y)
		issue->read_as_x_or_y |= BIT(extract32(selectors, 8, 3));
	return true;
}

void mvp_alu_init(struct mvp *mvp)
{
	set_float_rounding_mode(float_round_nearest_even, &mvp->fp);
	set_default_nan_mode(true, &mvp->fp);
	set_float_default_nan_pattern(0x40, &mvp->fp);
}
