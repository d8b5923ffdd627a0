// SPDX-License-Identifier: GPL-2.0-or-later
/* The arrays, and the streams that move their elements to and from the ALU's registers. */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "fpu/softfloat.h"
#include "mvp.h"

FIELD(DIM, SIZE, 0, 10)
FIELD(DIM, BASETYPE, 12, 2)
FIELD(DIM, COMPLEX, 14, 1)
FIELD(DIM, STRIDE, 16, 12)

FIELD(STREAM, REGISTER, 0, 3)
FIELD(STREAM, ENABLE, 3, 1)
FIELD(STREAM, ARRAY, 4, 3)
FIELD(STREAM, STEP, 7, 3)

enum base_type { UINT8, INT8, BINARY16, RESERVED };

static uint32_t dim_config(struct mvp *mvp, unsigned int array, unsigned int dim)
{
	return mvp->regs[R_ARRAY + 4 * array + 1 + dim];
}

/* @step and @reset are masks of dimensions. */
void mvp_move_indices(struct mvp *mvp, unsigned int array, unsigned int step, unsigned int reset)
{
	uint32_t *indices = &mvp->regs[R_INDEXSTATE + array];

	for (unsigned int dim = 0; dim < MVP_DIMS; dim++) {
		uint32_t index = extract32(*indices, 10 * dim, 10);

		/* An index that starts out past its size runs on, as a comparator lets it. */
		if (step & BIT(dim))
			index = index == FIELD_EX32(dim_config(mvp, array, dim), DIM, SIZE) ?
				0 : index + 1;
		*indices = deposit32(*indices, 10 * dim, 10, reset & BIT(dim) ? 0 : index);
	}
}

static uint32_t element_address(struct mvp *mvp, unsigned int array, uint32_t size)
{
	uint32_t address = mvp->regs[R_ARRAY + 4 * array];

	for (unsigned int dim = 0; dim < MVP_DIMS; dim++)
		address += size * extract32(mvp->regs[R_INDEXSTATE + array], 10 * dim, 10) *
			   FIELD_SEX32(dim_config(mvp, array, dim), DIM, STRIDE);
	return address;
}

static float16 decode(struct mvp *mvp, enum base_type type, const uint8_t *bytes)
{
	if (type == BINARY16)
		return lduw_le_p(bytes);
	return int16_to_float16(type == INT8 ? (int8_t)*bytes : *bytes, &mvp->fp);
}

static void encode(struct mvp *mvp, enum base_type type, float16 value, uint8_t *bytes)
{
	int lowest = type == INT8 ? INT8_MIN : 0, highest = lowest + UINT8_MAX, whole;

	if (type == BINARY16) {
		stw_le_p(bytes, value);
		return;
	}

	whole = float16_to_int32(value, &mvp->fp);
	if (float16_is_any_nan(value)) {
		mvp->slice.flags |= FLAG_STORECONVERTNAN;
		whole = 0;
	} else if (float16_is_infinity(value)) {
		mvp->slice.flags |= FLAG_STORECONVERTINF;
	} else if (whole < lowest || whole > highest) {
		mvp->slice.flags |= FLAG_STORECONVERTOF;
	} else if (!whole && !float16_is_zero(value)) {
		mvp->slice.flags |= FLAG_STORECONVERTUF;
	}
	*bytes = MIN(MAX(whole, lowest), highest);
}

/* Return: the flag of the fault, or 0. */
static uint32_t transfer(struct mvp *mvp, uint32_t address, uint8_t *bytes, uint32_t size,
			 bool is_store)
{
	const MemTxAttrs ram_only = { .memory = true };

	if (address % size)
		return FLAG_BUSALIGNFAULT;

	mvp->tally[MVP_TALLY_MEMORY_ACCESSES]++;
	if (mvp->window_size && (address < mvp->window_base ||
				 address - mvp->window_base + size > mvp->window_size)) {
		mvp->tally[MVP_TALLY_OUTSIDE_WINDOW]++;
		return FLAG_BUSERRFAULT;
	}
	if (address_space_rw(&address_space_memory, address, ram_only, bytes, size, is_store))
		return FLAG_BUSERRFAULT;
	return 0;
}

bool mvp_stream(struct mvp *mvp, unsigned int stream, uint32_t selector, struct mvp_issue *issue)
{
	unsigned int array = FIELD_EX32(selector, STREAM, ARRAY), half_size, size;
	unsigned int reg = FIELD_EX32(selector, STREAM, REGISTER);
	uint32_t *value = &mvp->regs[R_ALUSTATE + reg], address, fault;
	bool is_store = stream == MVP_STORE_STREAM;
	enum base_type type = RESERVED;
	uint8_t bytes[4] = {};

	if (!FIELD_EX32(selector, STREAM, ENABLE))
		return true;
	if (array < MVP_ARRAYS)
		type = FIELD_EX32(dim_config(mvp, array, 0), DIM, BASETYPE);
	if (type == RESERVED) {
		mvp_fault(mvp, FLAG_ARRAYFAULT, array << R_FAULTSTATUS_ARRAY_SHIFT);
		return false;
	}

	half_size = type == BINARY16 ? 2 : 1;
	size = half_size << FIELD_EX32(dim_config(mvp, array, 0), DIM, COMPLEX);
	address = element_address(mvp, array, size);
	for (unsigned int half = 0; is_store && half * half_size < size; half++)
		encode(mvp, type, *value >> 16 * half, bytes + half * half_size);

	fault = transfer(mvp, address, bytes, size, is_store);
	if (fault) {
		mvp->regs[R_FAULTADDR] = address;
		mvp_fault(mvp, fault, array << R_FAULTSTATUS_ARRAY_SHIFT |
				      (stream + 1) << R_FAULTSTATUS_BUS_SHIFT);
		return false;
	}

	if (!is_store) {
		*value = deposit32(decode(mvp, type, bytes), 16, 16,
				   decode(mvp, type, bytes + half_size));
		issue->loaded |= BIT(reg);
	}
	issue->access[stream].address = address;
	issue->access[stream].size = size;
	mvp_move_indices(mvp, array, FIELD_EX32(selector, STREAM, STEP), 0);
	return true;
}
