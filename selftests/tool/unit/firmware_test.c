// SPDX-License-Identifier: GPL-2.0
/* Images, and the copies that are kept of them. ../elf feeds the tool damaged ones. */

#include <sys/stat.h>

#include "check.h"
#include "firmware/imageset.h"
#include "firmware/keep.h"
#include "make.h"

static const struct function functions[] = {
	{ LINK_ADDRESS + 32, LINK_ADDRESS + 48, "second" },
	{ LINK_ADDRESS, LINK_ADDRESS + 16, "first" },
	{}
};

TEST(an_address_finds_its_image_and_function)
{
	struct imageset set = {};
	struct location at;

	make_elf("a.elf", functions);
	make_elf("b.elf", functions);
	CHECK(!imageset_add(&set, "a.elf", 0) && !imageset_add(&set, "b.elf", -LINK_ADDRESS));
	CHECK_FAILS(imageset_add(&set, "c.elf", 0), "c.elf: No such file");

	at = imageset_at(&set, LINK_ADDRESS + 15);
	CHECK(at.number == 0 && at.image == &set.images[0] && !strcmp(at.function->name, "first"));
	at = imageset_at(&set, 32);
	CHECK(at.number == 3 && at.image == &set.images[1] && !strcmp(at.function->name, "second"));
	CHECK(imageset_function(&set, 3).function == at.function);
	at = imageset_at(&set, LINK_ADDRESS + 16);
	CHECK(at.number == 4 && !at.function && !imageset_function(&set, 4).function);
	imageset_close(&set);
}

TEST(images_that_overlap_are_refused)
{
	struct imageset set = {};

	make_elf("a.elf", functions);
	make_elf("b.elf", functions);
	CHECK(!imageset_add(&set, "a.elf", 0));
	CHECK_FAILS(imageset_add(&set, "b.elf", 47), "a.elf and b.elf overlap at 0x7000002f");
	CHECK_FAILS(imageset_add(&set, "b.elf", -47), "a.elf and b.elf overlap at 0x70000000");
	CHECK_FAILS(imageset_add(&set, "b.elf", -LINK_ADDRESS - 8), "past the last address");
	CHECK(!imageset_add(&set, "b.elf", 48) && !imageset_add(&set, "a.elf", -48));
	CHECK_EQ(set.count, 3);
	imageset_close(&set);
}

static __s64 bias_of(const char *option)
{
	struct imageset set = {};
	__s64 bias;

	CHECK(!imageset_add_option(&set, option));
	bias = set.images->bias;
	imageset_close(&set);
	return bias;
}

TEST(an_offset_follows_the_last_at_sign)
{
	static const char * const wrong[] = {
		"a.elf@", "a.elf@+", "a.elf@16", "a.elf@+ff", "a.elf@+0x", "a.elf@+-1", "a.elf@+1M",
		"a.elf@+0x10000000000000000",
	};
	struct imageset set = {};

	make_elf("a.elf", functions);
	make_elf("b@+1", functions);
	CHECK_EQ(bias_of("a.elf@+0X1f\n"), 31);
	CHECK_EQ(bias_of("a.elf@+010"), 10);
	CHECK_EQ(bias_of("a.elf@-0x10"), -16);
	CHECK_EQ(bias_of("a.elf@+0xfffffffffffffff0"), -16);
	CHECK_EQ(bias_of("b@+1"), 0);
	CHECK_EQ(bias_of("b@+1@+2"), 2);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		CHECK_FAILS(imageset_add_option(&set, wrong[i]), "is not an offset");
	CHECK_FAILS(imageset_add_option(&set, "c@d.elf"), "c@d.elf: No such file");
}

/* Return: the name for @address by the manual's rules, which the tool finds in another way. */
static const char *true_name(const struct function *symbols, __u64 address)
{
	const struct function *sized = NULL, *last = NULL;

	for (const struct function *symbol = symbols; symbol->name; symbol++) {
		if (symbol->start > address)
			continue;
		if (!last || symbol->start > last->start)
			last = symbol;
		if (address < symbol->end && (!sized || symbol->start > sized->start))
			sized = symbol;
	}
	if (sized || !last || last->end != last->start)
		return sized ? sized->name : "";
	for (const struct function *symbol = symbols; symbol->name; symbol++)
		if (symbol->start < last->start && last->start < symbol->end)
			return "";
	return last->name;
}

static const char *name_at(const struct imageset *set, __u64 address)
{
	const struct function *function = imageset_at(set, address).function;

	return function ? function->name : "";
}

TEST(any_symbols_give_the_same_functions_in_the_image_and_its_copy)
{
	static char names[8][2] = { "a", "b", "c", "d", "e", "f", "g", "h" };

	for (int round = cases(40); round--;) {
		struct function symbols[ARRAY_SIZE(names) + 1] = {};
		struct imageset set = {}, again = {};
		__u64 start = LINK_ADDRESS, bias = any_word() >> 8;

		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			start += 1 + any_below(8);
			symbols[i] = (struct function) {
				start, start + any_below(2) * any_below(24), names[i],
			};
		}
		make_elf("a.elf", symbols);
		CHECK(!imageset_add(&set, "a.elf", bias) && !imageset_keep(&set, "."));
		for (const struct range *at = set.ranges; at < set.ranges + set.range_count; at++)
			CHECK(!imageset_add_mapping(&again, set.images->copies->path, at->start,
						    at->end - at->start, at->linked_at));
		CHECK(again.images->bias == bias);
		for (__u64 address = LINK_ADDRESS; address < start + 32; address++) {
			const char *wanted = true_name(symbols, address);

			CHECK(!strcmp(name_at(&set, address + bias), wanted));
			CHECK(!strcmp(name_at(&again, address + bias), wanted));
		}
		imageset_close(&set);
		imageset_close(&again);
	}
}

static int mode_of(const char *path)
{
	struct stat status;

	CHECK(!stat(path, &status));
	return status.st_mode & ACCESSPERMS;
}

TEST(the_kept_copy_is_private_and_has_a_build_id)
{
	struct imageset set = {};
	struct image copy;

	umask(0);
	make_elf("a.elf", functions);
	CHECK(!mkdir("extpmu-firmware", 0777));
	CHECK(!imageset_add(&set, "a.elf", 0) && !imageset_keep(&set, "."));
	CHECK_EQ(mode_of("extpmu-firmware"), 0755);
	CHECK_EQ(mode_of(set.images->copies->path), 0600);

	CHECK(!image_open(&copy, set.images->copies->path) && copy.function_count == 2);
	CHECK(memmem(copy.file.bytes, copy.file.size, set.images->copies->build_id, BUILD_ID_SIZE));
	image_close(&copy);
	imageset_close(&set);
}
