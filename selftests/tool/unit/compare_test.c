// SPDX-License-Identifier: GPL-2.0
/* Telling a stale ELF file from the right one, by made-up contents of the core's memory. */

#include "check.h"
#include "firmware/compare.h"
#include "make.h"

#define FUNCTIONS	8
#define WORDS		16
#define FUNCTION_SIZE	(WORDS * sizeof(__u32))
#define FLASH		0x10000000

#define NOP	0xd503201f
#define BRK	0xd4200000
#define BRANCH	0x14000010
#define MOV(n)	(0xd2800000 | (n) << 5)

struct place {
	__u64 address;
	bool cached;
	__u32 words[0x1000];
};

static struct image image;
static enum sampled sampled[FUNCTIONS + 1];
static struct place file, memory[2];

static int read_made_up(const void *context, bool cached, __u64 address, void *to, size_t size)
{
	for (struct place *place = memory; place < memory + ARRAY_SIZE(memory); place++) {
		if (place->address == address && place->cached == cached) {
			memcpy(to, place->words, size);
			return 0;
		}
	}
	return fail("out of reach");
}

/* The core runs the image where it was linked, and has just been seen in function 0. */
static void start(void)
{
	static char * const names[FUNCTIONS] = { "a", "b", "c", "d", "e", "f", "g", "h" };
	struct function functions[FUNCTIONS + 1] = {};

	for (size_t i = 0; i < FUNCTIONS; i++) {
		__u64 address = LINK_ADDRESS + i * FUNCTION_SIZE;

		functions[i] = (struct function) { address, address + FUNCTION_SIZE, names[i] };
	}
	make_elf("a.elf", functions);
	CHECK(!image_open(&image, "a.elf") && image.function_count <= ARRAY_SIZE(sampled));
	for (size_t i = 0; i < FUNCTIONS * WORDS; i++)
		file.words[i] = MOV(i);
	image.code->bytes = (char *)file.words;
	image.code->load_address = LINK_ADDRESS;
	file.address = LINK_ADDRESS;
	memory[0] = file;
	sampled[0] = SAMPLED_JUST_NOW;
}

static enum verdict verdict(void)
{
	return image_compare(&image, sampled, &(struct memory_reader) { read_made_up }).verdict;
}

/* With data, or with another program. */
static void overwrite(struct place *place, size_t first_function)
{
	for (size_t i = first_function * WORDS; i < FUNCTIONS * WORDS; i++)
		place->words[i] = 0x8b000000 | any_below(1 << 24);
}

TEST(patches_are_no_difference)
{
	start();
	for (size_t i = 0; i < FUNCTIONS * WORDS; i += WORDS) {
		file.words[i] = NOP;
		file.words[i + 2] = BRANCH;
		memory[0].words[i + 4] = NOP;
		memory[0].words[i + 6] = BRANCH;
		memory[0].words[i + 8] = BRK;
	}
	CHECK_EQ(verdict(), IMAGE_MATCHES);
}

TEST(thumb_patches_are_no_difference)
{
	static const __u16 bl[] = { 0xf001, 0xf802 }, nop_w[] = { 0xf3af, 0x8000 }, bkpt = 0xbe00;
	__u16 *wanted = (__u16 *)file.words, *found = (__u16 *)memory[0].words;

	start();
	image.is_32_bit = true;
	for (size_t i = 0; i < image.symbol_count; i++)
		image.symbols[i].is_thumb = true;
	for (size_t i = 0; i < 2 * FUNCTIONS * WORDS; i++)
		wanted[i] = 0x2000 + i;
	memory[0] = file;
	for (size_t i = 0; i < 2 * FUNCTIONS * WORDS; i += 2 * WORDS) {
		memcpy(wanted + i + 1, bl, sizeof(bl));
		memcpy(found + i + 1, nop_w, sizeof(nop_w));
		found[i + 5] = bkpt;
	}
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	memmove(found + 2 * WORDS + 1, found + 2 * WORDS, FUNCTIONS * FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
}

TEST(other_constants_in_two_functions_are_another_build)
{
	start();
	memory[0].words[3 * WORDS] = MOV(1000);
	CHECK_EQ(verdict(), IMAGE_NEARLY_MATCHES);
	memory[0].words[5 * WORDS] = MOV(1001);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
	image.code->flags |= SHF_WRITE;
	CHECK_EQ(verdict(), IMAGE_MATCHES);
}

TEST(moved_functions_are_found_though_the_core_is_idle)
{
	start();
	image.code->flags |= SHF_WRITE;
	memmove(memory[0].words + 6 * WORDS + 1, file.words + 6 * WORDS, 2 * FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
}

TEST(a_function_that_differs_is_no_patch_if_the_next_has_gone)
{
	start();
	memory[0].words[6 * WORDS] = MOV(1000);
	memset(memory[0].words + 7 * WORDS, 0, FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
}

TEST(code_may_be_overwritten_once_it_has_run)
{
	start();
	sampled[5] = SAMPLED_EARLIER;
	overwrite(memory, 4);
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	overwrite(memory, 0);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
	sampled[0] = SAMPLED_EARLIER;
	CHECK_EQ(verdict(), IMAGE_NOT_COMPARED);
	CHECK_HAS(error_message(), "does not hold the code now");
}

TEST(another_program_may_share_a_function_by_chance)
{
	start();
	overwrite(memory, 0);
	memcpy(memory[0].words + 3 * WORDS, file.words + 3 * WORDS, FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
	sampled[0] = SAMPLED_EARLIER;
	CHECK_EQ(verdict(), IMAGE_NOT_COMPARED);
}

TEST(copied_code_may_be_at_either_address)
{
	start();
	image.code->load_address = FLASH;
	memory[1].address = FLASH;
	overwrite(&memory[1], 0);
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	overwrite(&memory[0], 0);
	CHECK_EQ(verdict(), IMAGE_NOT_COMPARED);
	memcpy(memory[1].words, file.words, sizeof(file.words));
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	memmove(memory[1].words + 1, file.words, FUNCTIONS * FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
}

TEST(an_offset_or_the_cache_may_hide_the_code)
{
	start();
	image.bias = 0x100000;
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	memory[1] = file;
	memory[1].address += image.bias;
	memory[1].cached = true;
	memmove(memory[0].words + 1, file.words, FUNCTIONS * FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_MATCHES);
}

TEST(memory_that_shows_nothing_is_no_evidence)
{
	start();
	memset(memory[0].words, 0xa5, sizeof(memory[0].words));
	CHECK_EQ(verdict(), IMAGE_NOT_COMPARED);
	memory[0].address = FLASH;
	CHECK_EQ(verdict(), IMAGE_NOT_COMPARED);
	CHECK_HAS(error_message(), "out of reach");
	sampled[0] = NOT_SAMPLED;
	CHECK_EQ(verdict(), IMAGE_NOT_SAMPLED);
}

TEST(a_build_id_in_memory_decides_close_cases)
{
	struct {
		GElf_Nhdr header;
		char owner[sizeof(ELF_NOTE_GNU)];
		char id[8];
	} note = { { sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID }, ELF_NOTE_GNU, "ours" };
	struct elf_section section = {};

	start();
	/* The symbols have been read, so their section can become the note. */
	while (elf_file_next(&image.file, &section) && section.header.sh_type != SHT_SYMTAB)
		continue;
	memcpy((char *)image.file.bytes + section.header.sh_offset, &note, sizeof(note));
	section.header = (GElf_Shdr) {
		.sh_name = 256, .sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addr = FLASH,
		.sh_offset = section.header.sh_offset, .sh_size = sizeof(note),
	};
	memcpy(elf_strptr(image.file.elf, image.file.header.e_shstrndx, section.header.sh_name),
	       ".note.gnu.build-id", sizeof(".note.gnu.build-id"));
	CHECK(gelf_update_shdr(section.handle, &section.header));
	memory[1].address = FLASH;

	*note.id = 'x';
	memcpy(memory[1].words, &note, sizeof(note));
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	memory[0].words[3 * WORDS] = MOV(1000);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);

	*note.id = 'o';
	memcpy(memory[1].words, &note, sizeof(note));
	memory[0].words[5 * WORDS] = MOV(1001);
	CHECK_EQ(verdict(), IMAGE_MATCHES);
	memmove(memory[0].words + 1, file.words, FUNCTIONS * FUNCTION_SIZE);
	CHECK_EQ(verdict(), IMAGE_DIFFERS);
}
