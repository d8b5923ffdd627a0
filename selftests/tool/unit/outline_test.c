// SPDX-License-Identifier: GPL-2.0
/* Where a Linux function's calls end. The guests test what the driver makes of that. */

#include "check.h"
#include "region/outline.h"
#include "region/place.h"
#include "util/text.h"

#define AT 0x10000

TEST(a64_instructions_are_told_apart)
{
	static const struct {
		__u32 word;
		enum flow flow;
		int to_target;
		bool refuses_probe, moves_stack;
	} rows[] = {
		{ 0x17ffffff, FLOW_JUMP, -4 },			/* b .-4 */
		{ 0x94000400, FLOW_CALL, 4096 },		/* bl .+4096 */
		{ 0x54ffff61, FLOW_BRANCH, -20 },		/* b.ne .-20 */
		{ 0xb4000040, FLOW_BRANCH, 8 },			/* cbz x0, .+8 */
		{ 0x37ffffe1, FLOW_BRANCH, -4 },		/* tbnz w1, #31, .-4 */
		{ 0xd61f0200, FLOW_INDIRECT_JUMP },		/* br x16 */
		{ 0xd63f0020, FLOW_CALL },			/* blr x1 */
		{ 0xd65f03c0, FLOW_RETURN },			/* ret */
		{ 0xd65f0bff, FLOW_RETURN, 0, true },		/* retaa */
		{ 0xd4207d00, FLOW_STOP, 0, true },		/* brk #1000 */
		{ 0xd503233f, FLOW_NEXT },			/* paciasp */
		{ 0xd503245f, FLOW_NEXT },			/* bti c */
		{ 0xd50323bf, FLOW_NEXT, 0, true },		/* autiasp */
		{ 0xc85f7e61, FLOW_NEXT, 0, true },		/* ldxr x1, [x19] */
		{ 0xc8dffe61, FLOW_NEXT },			/* ldar x1, [x19] */
		{ 0xd4000001, FLOW_NEXT, 0, true },		/* svc #0 */
		{ 0xa9be7bfd, FLOW_NEXT, 0, false, true },	/* stp x29, x30, [sp, #-32]! */
		{ 0xa8c27bfd, FLOW_NEXT, 0, false, true },	/* ldp x29, x30, [sp], #32 */
		{ 0xf81f0ffe, FLOW_NEXT, 0, false, true },	/* str x30, [sp, #-16]! */
		{ 0xd10083ff, FLOW_NEXT, 0, false, true },	/* sub sp, sp, #32 */
		{ 0xa90153f3, FLOW_NEXT },			/* stp x19, x20, [sp, #16] */
		{ 0x910003fd, FLOW_NEXT },			/* mov x29, sp */
	};
	struct instruction found;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		CHECK(instruction_from_a64(&found, AT, (const __u8 *)&rows[i].word, sizeof(__u32)));
		CHECK_EQ(found.flow, rows[i].flow);
		CHECK_EQ((found.target ?: AT), AT + rows[i].to_target);
		CHECK_EQ(found.refuses_probe, rows[i].refuses_probe);
		CHECK_EQ(found.moves_stack, rows[i].moves_stack);
	}
}

TEST(inlined_copies_are_found_in_split_dwarf)
{
	__autofree char *path = text_of("%s/program-split", getenv("FIRMWARE"));
	struct inlined_copies copies;
	struct program program;
	struct symbol square;

	CHECK(!program_open(&program, path));
	CHECK(!symbol_find(&square, &program, "square"));
	copies = inlined_find(&program, square.address);
	CHECK_EQ(copies.count, 3);
	inlined_free(&copies);
	program_close(&program);
}

/* Return: how many of its functions got an outline. */
static int outline_all(const char *path)
{
	struct program program;
	int made = 0;

	for (size_t i = program_open(&program, path) ? 0 : program.symbol_count; i--;) {
		struct function_symbols function;
		struct inlined_copies copies;
		struct outline outline;

		if (program.symbols[i].type != STT_FUNC)
			continue;
		symbol_function_at(&function, &program, program.symbols[i].address);
		copies = inlined_find(&program, function.at->address);
		made += !outline_make(&outline, &program, "f", &function, &copies);
		place_check(&program, function.at->address + any_below(64), "f");
		free(outline.text);
		free(outline.covers);
		inlined_free(&copies);
		free(function.at);
	}
	program_close(&program);
	return made;
}

TEST(a_damaged_program_gives_an_outline_or_an_error)
{
	__autofree char *path = text_of("%s/program", getenv("FIRMWARE"));
	size_t size;
	__autofree char *whole = read_file(path, &size);
	__autofree char *damaged = malloc(size);

	CHECK(outline_all(path) >= 3);
	for (int i = 0; i < cases(100); i++) {
		memcpy(damaged, whole, size);
		for (int changes = 1 + any_below(40); changes--;)
			damaged[any_below(size)] = any_word();
		write_file("damaged", damaged, size);
		outline_all("damaged");
	}
}
