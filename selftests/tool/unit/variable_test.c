// SPDX-License-Identifier: GPL-2.0
/* Variables by their names in the source code. firmware/variables.c has their values. */

#include "check.h"
#include "firmware/variable.h"
#include "make.h"

static const char * const builds[] = { "variables-dwarf-2", "variables-dwarf-5", "variables-lto" };

/* Return: the word that the driver would read. */
static __u64 initial_word(const struct variable *variable)
{
	size_t size = variable_word_size(variable);
	__u64 address = (variable->address - variable->image->bias) & -size, word = 0;

	for (struct elf_section section = {}; elf_file_next(&variable->image->file, &section);)
		if (section.header.sh_flags & SHF_ALLOC &&
		    address - section.header.sh_addr < section.header.sh_size)
			memcpy(&word, variable->image->file.bytes + section.header.sh_offset +
			       (address - section.header.sh_addr), size);
	return word;
}

TEST(each_kind_of_variable_has_its_value)
{
	static const char * const wanted[][2] = {
		{ "byte", "-100" }, { "huge", "18446744073709551615" }, { "flag", "true" },
		{ "lowest", "-9223372036854775807" }, { "ratio", "-0.125" }, { "shared", "-7" },
		{ "precise", "3.14159265358979" }, { "pointer", "0xdeadbeef0" },
		{ "direction", "BACKWARD" }, { "unnamed", "9" }, { "grid[1][0x2]", "6" },
		{ "grid[1][0]", "4" }, { "motor.phases[2].gain[1]", "21" }, { "motor.number", "8" },
		{ "motor.low", "-3" }, { "motor.high", "50" }, { "motor.wide", "999999" },
		{ "packed.inside", "-123456" }, { "calls", "11" }, { "_start::calls", "11" },
		{ "shadowed", "3" }, { "second.c::shadowed", "4" }, { "variables.c::twice", "1" },
	};

	for (size_t build = 0; build < ARRAY_SIZE(builds); build++) {
		struct imageset images = {};
		struct catalogue catalogue;
		struct variable variable;

		add_firmware(&images, builds[build], 0x1000);
		catalogue_open(&catalogue, &images);
		for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
			__autofree char *text = NULL;

			check(!variable_find(&variable, &catalogue, wanted[i][0]), __FILE__,
			      __LINE__, error_message());
			text = variable_format(&variable,
					       variable_value(&variable, initial_word(&variable)));
			check(!strcmp(text, wanted[i][1]), __FILE__, __LINE__, wanted[i][0]);
		}
		catalogue_close(&catalogue);
		imageset_close(&images);
	}
}

TEST(what_is_not_one_number_is_refused)
{
	static const char * const refusals[][2] = {
		{ "twice", "variables.c::twice, second.c::twice" }, { "unused", "optimised out" },
		{ "ratoi", "nearest names are: ratio" }, { "motor", "name one member" },
		{ "grid[1]", "such as grid[1][0]" }, { "grid[2][0]", "grid has only 2 elements" },
		{ "grid[0][3]", "grid[0] has only 3" }, { "grid[-1]", "whole number" },
		{ "grid[*]", "whole number" }, { "grid[1", "is not like" },
		{ "motor.", "is not like" },
		{ "motor.speed", "no member called speed" }, { "byte[0]", "not an array" },
		{ "byte.x", "not a structure" }, { "pointer->x", "cannot be followed" },
		{ "pointer[1]", "cannot be followed" }, { "extended", "up to 64 bits" },
		{ "packed.across", "straddles" }, { "::", "no global or static" },
	};
	struct imageset images = {};
	struct catalogue catalogue;
	struct variable variable;

	add_firmware(&images, "variables-dwarf-5", 0);
	catalogue_open(&catalogue, &images);
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		CHECK_FAILS(variable_find(&variable, &catalogue, refusals[i][0]), refusals[i][1]);
	catalogue_close(&catalogue);
	imageset_close(&images);
}

TEST(half_precision_is_decoded)
{
	const struct variable half = { .size = 2, .bits = 16, .encoding = FLOATING };

	CHECK_EQ(variable_value(&half, 0xc100), -2.5);
	CHECK_EQ(variable_value(&half, 0x0001), ldexp(1, -24));
	CHECK(isinf(variable_value(&half, 0x7c00)) && isnan(variable_value(&half, 0x7c01)));
}
