// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a program inside its buffer; the MVP has no IOMMU. Indices start at
 * zero and wrap at their sizes, so whatever the instructions and loops do, an
 * array reaches only the addresses between its corners.
 */

#include <linux/bitfield.h>
#include <linux/bitops.h>

#include "mvp.h"

static int check_array(struct mvp *mvp, int number, const struct extpmu_mvp_array *array,
		       size_t buffer_size)
{
	u32 type = FIELD_GET(MVP_DIM0_BASETYPE, array->dim[0]);
	s64 first = array->offset, last = array->offset;
	int dim, element_size;

	if (type > MVP_BASETYPE_BINARY16)
		return mvp_refuse(mvp, -EINVAL, "array %d has the reserved type", number);
	element_size = (type == MVP_BASETYPE_BINARY16 ? 2 : 1) *
		       (array->dim[0] & MVP_DIM0_COMPLEX ? 2 : 1);

	for (dim = 0; dim < EXTPMU_MVP_DIMS; dim++) {
		u32 type_bits = dim ? 0 : MVP_DIM0_BASETYPE | MVP_DIM0_COMPLEX;
		u32 cfg = array->dim[dim];
		s64 stride = sign_extend32(FIELD_GET(MVP_DIM_STRIDE, cfg), 11);
		s64 span = stride * element_size * (s64)FIELD_GET(MVP_DIM_SIZE, cfg);

		if (cfg & ~(MVP_DIM_SIZE | MVP_DIM_STRIDE | type_bits))
			return mvp_refuse(mvp, -EINVAL, "array %d sets reserved bits", number);
		if (span < 0)
			first += span;
		else
			last += span;
	}

	last += element_size - 1;
	if (first < 0 || last >= (s64)buffer_size)
		return mvp_refuse(mvp, -ERANGE,
				  "array %d spans bytes %lld to %lld, but the buffer has %zu",
				  number, first, last, buffer_size);
	return 0;
}

static int check_instruction(struct mvp *mvp, int number,
			     const struct extpmu_mvp_instruction *instruction)
{
	u32 streams;

	if (instruction->operands & ~MVP_OPERANDS_BITS ||
	    instruction->streams & ~MVP_STREAMS_BITS ||
	    instruction->control & ~MVP_CONTROL_BITS)
		return mvp_refuse(mvp, -EINVAL, "instruction %d sets reserved bits", number);

	/* The hardware probably faults on these, but nothing promises so. */
	for (streams = instruction->streams; streams; streams >>= MVP_STREAM_WIDTH)
		if (FIELD_GET(MVP_STREAM_ARRAY, streams) >= EXTPMU_MVP_ARRAYS)
			return mvp_refuse(mvp, -EINVAL, "instruction %d names an array past %d",
					  number, EXTPMU_MVP_ARRAYS - 1);
	return 0;
}

/* @run must be the kernel's own copy. Return: 0 or a negative error number. */
int mvp_check(struct mvp *mvp, const struct extpmu_mvp_run *run, size_t buffer_size)
{
	const struct extpmu_mvp_program *program = &run->program;
	int i, err = 0;

	if (run->options & ~(MVP_CFG_OPTIONS | EXTPMU_MVP_INTERRUPTIBLE) || run->reserved)
		return mvp_refuse(mvp, -EINVAL, "unknown options, or a reserved field is set");

	for (i = 0; i < EXTPMU_MVP_LOOPS; i++)
		if (program->loops[i].cfg & ~MVP_LOOP_CFG_BITS ||
		    program->loops[i].rst & ~MVP_LOOP_RST_BITS)
			return mvp_refuse(mvp, -EINVAL, "loop %d sets reserved bits", i);
	for (i = 0; i < EXTPMU_MVP_ARRAYS && !err; i++)
		err = check_array(mvp, i, &program->arrays[i], buffer_size);
	for (i = 0; i < EXTPMU_MVP_INSTRUCTIONS && !err; i++)
		err = check_instruction(mvp, i, &program->instructions[i]);
	return err;
}
