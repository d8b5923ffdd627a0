// SPDX-License-Identifier: GPL-2.0
/* Unwinding, on firmware/frames.S. The guests' tests cover what GCC makes. */

#include "check.h"
#include "firmware/mark.h"
#include "firmware/unwind.h"
#include "util/text.h"

#define SP	0x8000
#define BIAS	0x40000

static struct imageset images;
static struct unwinder unwinder;

static void start(__u64 bias)
{
	__autofree char *path = text_of("%s/frames.elf", getenv("FIRMWARE"));

	CHECK(!imageset_add(&images, path, bias));
	unwinder_open(&unwinder, &images);
}

static __u64 at(const char *name)
{
	const struct image *image = images.images;
	struct elf_section data = elf_file_section(&image->file, ".data");
	__u64 offset = image_symbol(image, name)->address - data.header.sh_addr, address;

	memcpy(&address, image->file.bytes + data.header.sh_offset + offset, sizeof(address));
	return address + image->bias;
}

#define STACK(...) .bytes = (__u64 []) { __VA_ARGS__ }, .size = sizeof((__u64 []) { __VA_ARGS__ })

static void check_chain(struct snapshot snapshot, const char *wanted, enum chain_end wanted_end)
{
	char names[256] = "";
	size_t depth = 4;
	__u64 chain[4];

	snapshot.sp = snapshot.sp ?: SP;
	CHECK_EQ(unwind(&unwinder, &snapshot, chain, &depth), wanted_end);
	for (size_t i = 0; i < depth; i++)
		sprintf(names + strlen(names), "%s%s", i ? " " : "",
			imageset_at(&images, chain[i]).function->name);
	CHECK_HAS(names, wanted);
	CHECK_HAS(wanted, names);
}

TEST(a_frame_that_is_described_only_at_its_calls_unwinds_everywhere)
{
	start(BIAS);
	check_chain((struct snapshot) {
		.pc = at("in_leaf"), .x29 = SP + 32, .x30 = at("from_clang"),
		STACK(1, 2, 3, 4, 0, at("from_start")),
	}, "leaf like_old_clang _start", CHAIN_WHOLE);

	/* Believing the description would take a frame from X29, which is the caller's. */
	for (int in_epilogue = 0; in_epilogue <= 1; in_epilogue++)
		check_chain((struct snapshot) {
			.pc = at(in_epilogue ? "clang_epilogue" : "clang_prologue"),
			.x29 = SP + 48, .x30 = at("from_record"),
			STACK(1, 2, 3, 4, 5, 6, 0, at("from_start_too")),
		}, "like_old_clang with_record _start", CHAIN_WHOLE);
}

TEST(a_discarded_function_does_not_describe_the_code_at_address_0)
{
	start(0);
	check_chain((struct snapshot) {
		.pc = at("in_case"), .x29 = SP + 16, .x30 = at("from_start_too"),
		STACK(1, 2, 0, at("from_start_too"), 5, 6, 7, at("from_clang")),
	}, "with_record _start", CHAIN_WHOLE);
}

TEST(no_frame_is_guessed)
{
	start(BIAS);
	/* X30 and X29 would both give a chain that looks right. */
	check_chain((struct snapshot) {
		.pc = at("after_hiding"), .x29 = SP, .x30 = at("after_hiding"),
		STACK(0, at("from_start")),
	}, "hides_x30", CHAIN_UNDESCRIBED);
	check_chain((struct snapshot) { .pc = at("at_label"), .x30 = at("at_label") + 4 },
		    "inner_label", CHAIN_STRAY);
	check_chain((struct snapshot) { .pc = at("at_label"), .x30 = at("from_record") },
		    "inner_label", CHAIN_STRAY);
	check_chain((struct snapshot) { .pc = at("in_vector"), .x30 = at("from_clang") },
		    "vector", CHAIN_STRAY);
	check_chain((struct snapshot) { .pc = at("in_leaf"), .x30 = at("clang_epilogue") },
		    "leaf", CHAIN_STRAY);
}

TEST(a_chain_says_why_it_ends)
{
	__u64 again;

	start(BIAS);
	again = at("from_record");
	check_chain((struct snapshot) { .pc = at("in_leaf"), .x30 = at("from_handler") },
		    "leaf handler", CHAIN_WHOLE);
	check_chain((struct snapshot) { .pc = at("in_leaf") }, "leaf", CHAIN_WHOLE);
	check_chain((struct snapshot) { .pc = at("in_leaf"), .x29 = SP, .x30 = again, STACK(0) },
		    "leaf with_record", CHAIN_BEYOND_COPY);
	check_chain((struct snapshot) {
		.pc = at("in_leaf"), .x29 = SP, .x30 = again,
		STACK(SP + 16, again, SP + 32, again, SP + 48, again),
	}, "leaf with_record with_record with_record", CHAIN_TOO_DEEP);
	/* A frame record that points to itself. */
	check_chain((struct snapshot) {
		.pc = at("in_leaf"), .x29 = SP, .x30 = again, STACK(SP, again),
	}, "leaf with_record with_record", CHAIN_STRAY);
}

static __u64 any_hostile_word(void)
{
	__u64 kind = any_below(4);

	return kind ? any_below(160) + (kind == 1 ? SP - 32 : BIAS) : any_word();
}

TEST(any_stack_gives_only_calls)
{
	start(BIAS);
	for (int i = cases(20000); i--;) {
		size_t size = any_below(100), depth = 8;
		__autofree char *bytes = malloc(size + 1);
		const struct snapshot snapshot = {
			any_hostile_word(), SP, any_hostile_word(), any_hostile_word(),
			bytes + 1, size,
		};
		__u64 chain[8], target;

		for (size_t done = 0; done + 8 <= size; done += 8)
			memcpy(bytes + 1 + done, &(__u64) { any_hostile_word() }, 8);
		unwind(&unwinder, &snapshot, chain, &depth);
		while (--depth)
			CHECK(frame_code_call_at(imageset_at(&images, chain[depth]).function,
						 chain[depth] - BIAS, &target));
	}
}

TEST(any_code_can_be_followed)
{
	__u32 words[64];
	struct code code = { .bytes = (char *)words, .end = sizeof(words) };
	struct function function = { .end = sizeof(words), .code = &code };
	struct frame_code found;

	for (int i = cases(2000); i--;) {
		for (size_t j = 0; j < ARRAY_SIZE(words); j++)
			words[j] = any_word() | (any_below(2) ? 0x3e0 : 0);
		frame_code_follow(&found, &function);
		CHECK_EQ(found.count, ARRAY_SIZE(words));
		CHECK(!found.rules[0].knows_sp || !found.rules[0].sp_offset);
		free(found.rules);
	}
}

TEST(the_mark_of_a_cut_chain_has_a_name)
{
	CHECK(!imageset_add_cut_mark(&images, 0x1000));
	CHECK(!strcmp(imageset_at(&images, 0x1000).function->name, "[cut]"));
}
