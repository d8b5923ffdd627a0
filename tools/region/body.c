// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "region/body.h"
#include "util/alloc.h"
#include "util/sorted.h"

/* Beyond these, a body is not whole. Its calls then end at their return addresses. */
#define MAX_PARTS	16
#define MAX_PART_SIZE	(4 << 20)

enum byte { UNSEEN, BEGINS_INSTRUCTION, WITHIN_INSTRUCTION };

struct part {
	struct extent extent;
	/* An enum byte for each. */
	__u8 *bytes;
};

struct reader {
	const struct program *program;
	struct body body;
	struct part parts[MAX_PARTS];
	size_t part_count;
	/* The targets of branches that are yet to be followed. */
	__u64 *pending;
	size_t pending_count, pending_room;
};

static struct part *part_at(struct reader *reader, __u64 address)
{
	for (struct part *part = reader->parts; part < reader->parts + reader->part_count; part++)
		if (part->extent.start <= address && address < part->extent.end)
			return part;
	return NULL;
}

static struct part *add_part(struct reader *reader, __u64 address)
{
	struct extent extent = program_extent_at(reader->program, address);

	if (!extent.is_exact) {
		extent.start = MAX(extent.start, address - MIN(address, MAX_PART_SIZE / 2));
		extent.end = MIN(extent.end, address + MAX_PART_SIZE / 2);
	}
	if (reader->part_count == MAX_PARTS || address >= extent.end ||
	    extent.end - extent.start > MAX_PART_SIZE)
		return NULL;
	reader->parts[reader->part_count] = (struct part) {
		extent, checked(calloc(extent.end - extent.start, 1)),
	};
	return &reader->parts[reader->part_count++];
}

static void postpone(struct reader *reader, __u64 address)
{
	if (reader->pending_count == reader->pending_room)
		reader->pending = grow_array(reader->pending, reader->pending_room++,
					     sizeof(address));
	reader->pending[reader->pending_count++] = address;
}

/* Return: false if it shares a byte with another instruction, or overruns the part. */
static bool claim(struct part *part, const struct instruction *instruction)
{
	__u8 *bytes = part->bytes + (instruction->address - part->extent.start);

	if (instruction_end(instruction) > part->extent.end)
		return false;
	for (int i = 0; i < instruction->size; i++)
		if (bytes[i] != UNSEEN)
			return false;
	memset(bytes, WITHIN_INSTRUCTION, instruction->size);
	*bytes = BEGINS_INSTRUCTION;
	return true;
}

/*
 * A jump to another extent is a tail call, or can be treated as one. But a conditional branch
 * may be in a hot loop, where a probe would cost too much, so its target joins the body.
 */
static void note_target(struct reader *reader, const struct instruction *instruction)
{
	if (instruction->flow == FLOW_BRANCH ||
	    (instruction->flow == FLOW_JUMP && part_at(reader, instruction->target)))
		postpone(reader, instruction->target);
}

static void read_block(struct reader *reader, __u64 address)
{
	struct part *part = part_at(reader, address) ?: add_part(reader, address);
	struct instruction instruction = {};
	struct body *body = &reader->body;

	for (; part && address < part->extent.end; address = instruction_end(&instruction)) {
		if (part->bytes[address - part->extent.start] == BEGINS_INSTRUCTION)
			return;
		if (!program_decode(reader->program, address, &instruction) ||
		    !claim(part, &instruction)) {
			body->is_certain = false;
			return;
		}
		body->at = grow_array(body->at, body->count, sizeof(instruction));
		body->at[body->count++] = instruction;
		note_target(reader, &instruction);
		if (!instruction_goes_on(&instruction))
			return;
		/* The callee may never return, and then anything can follow. */
		if (instruction.flow == FLOW_CALL && !part->extent.is_exact)
			body->is_certain = false;
	}
	/* Code runs on into the next function, unless it has just called one that cannot return. */
	if (instruction.flow != FLOW_CALL && !instruction.is_padding)
		body->is_whole = false;
}

static void read_from(struct reader *reader, __u64 address)
{
	read_block(reader, address);
	while (reader->pending_count)
		read_block(reader, reader->pending[--reader->pending_count]);
}

static void read_orphans(struct reader *reader, const struct part *part)
{
	struct instruction instruction;

	for (__u64 address = part->extent.start;
	     address < part->extent.end && reader->body.is_certain; address++) {
		if (part->bytes[address - part->extent.start] != UNSEEN)
			continue;
		if (program_decode(reader->program, address, &instruction) &&
		    instruction.is_padding) {
			address += instruction.size - 1;
			continue;
		}
		reader->body.has_orphans = true;
		read_from(reader, address);
	}
}

/* GCC's tables of cases for arm64 count from the instruction after the jump. */
static bool is_base_of_cases(const struct reader *reader, __u64 address)
{
	const struct instruction *before = body_at(&reader->body, address - 4);

	return reader->program->file.header.e_machine == EM_AARCH64 && before &&
	       before->flow == FLOW_INDIRECT_JUMP;
}

/* Outside an exact part, nothing was read but what a branch leads to. */
static bool could_be_taken_for_code(struct reader *reader, __u64 data)
{
	const struct part *part = part_at(reader, data);

	return part && (part->extent.is_exact || body_at(&reader->body, data));
}

/* Assembly may keep constants among its instructions, and may call parts of itself. */
static void check_for_data(struct reader *reader, __u64 entry)
{
	const struct program *program = reader->program;
	struct body *body = &reader->body;

	for (const struct instruction *one = body->at; one < body->at + body->count; one++) {
		const struct part *part = part_at(reader, one->target);

		if (one->refers_to != entry && could_be_taken_for_code(reader, one->refers_to) &&
		    !is_base_of_cases(reader, one->refers_to))
			body->is_certain = false;
		if (part && one->flow == FLOW_CALL && one->target != part->extent.start &&
		    one->target != entry)
			body->is_whole = false;
	}
	for (size_t i = 0; i < program->symbol_count; i++)
		if (symbol_mark(&program->symbols[i]) == DATA_MARK &&
		    could_be_taken_for_code(reader, program->symbols[i].address))
			body->is_certain = false;
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(((const struct instruction *)a)->address,
		       ((const struct instruction *)b)->address);
}

struct body body_read(const struct program *program, __u64 entry)
{
	struct reader reader = {
		.program = program, .body = { .is_certain = true, .is_whole = true },
	};
	struct body *body = &reader.body;

	read_from(&reader, entry);
	/* From the middle of an extent, such as a linker's stubs, the rest may be another's. */
	if (reader.parts->extent.is_exact && reader.parts->extent.start != entry)
		body->is_whole = false;
	for (size_t i = 0; body->is_whole && i < reader.part_count; i++)
		if (reader.parts[i].extent.is_exact)
			read_orphans(&reader, &reader.parts[i]);

	if (body->count)
		qsort(body->at, body->count, sizeof(*body->at), by_address);
	check_for_data(&reader, entry);
	body->is_whole &= body->is_certain;
	for (size_t i = 0; i < reader.part_count; i++)
		free(reader.parts[i].bytes);
	free(reader.pending);
	return *body;
}

const struct instruction *body_at(const struct body *body, __u64 address)
{
	size_t begun = count_keys_up_to(body->at, body->count, sizeof(*body->at),
					offsetof(struct instruction, address), address);

	return begun && body->at[begun - 1].address == address ? &body->at[begun - 1] : NULL;
}
