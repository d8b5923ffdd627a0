// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "firmware/compare.h"
#include "firmware/patches.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/sorted.h"

/* In another build's code, at least one word in so many is a word of this build's. */
#define WORDS_PER_FAMILIAR 3

#define HALFWORD	2
#define WORD		4
#define MAX_NOTE_SIZE	128

/* What one view of memory has in a function's place. The best that any view shows counts. */
enum finding { NOT_SOUGHT, FOUND_NOTHING, FOUND_OTHER_CODE, FOUND_FUNCTION };

struct tally {
	size_t instructions, same, changed, familiar;
};

struct comparer {
	const struct image *image;
	const enum sampled *sampled;
	const struct memory_reader *memory;
	enum finding *findings;
	/* Every word of the image's instructions, sorted. Made when it is first needed. */
	__u32 *words;
	size_t word_count;
	bool could_read;
};

static const char *bytes_at(const struct code *code, __u64 address)
{
	return code->bytes + (address - code->start);
}

static int by_value(const void *a, const void *b)
{
	const __u32 *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static void add_word(struct comparer *comparer, const char *bytes)
{
	comparer->words = grow_array(comparer->words, comparer->word_count, WORD);
	memcpy(&comparer->words[comparer->word_count++], bytes, WORD);
}

static void list_words(struct comparer *comparer)
{
	const struct image *image = comparer->image;
	const size_t step = image->is_32_bit ? HALFWORD : WORD;

	for (size_t i = 0; i < image->instruction_count; i++) {
		const struct instructions *span = &image->instructions[i];

		if (!span->code->bytes)
			continue;
		for (__u64 at = span->start; span->end - at >= WORD; at += step)
			add_word(comparer, bytes_at(span->code, at));
	}
	if (comparer->words)
		qsort(comparer->words, comparer->word_count, WORD, by_value);
}

/* Tells code that has moved from data that has taken the place of code. */
static bool is_familiar(struct comparer *comparer, __u32 word)
{
	if (!comparer->words)
		list_words(comparer);
	return comparer->words &&
	       bsearch(&word, comparer->words, comparer->word_count, WORD, by_value);
}

/* @found can be read from a word before its start to two words past its end. */
static void tally_span(struct comparer *comparer, struct tally *tally, enum instruction_set set,
		       const char *wanted, const char *found, size_t length)
{
	for (size_t at = 0, size; at + HALFWORD <= length; at += size) {
		__u32 before, word, after;

		size = instruction_size(set, wanted + at);
		if (size > length - at)
			return;
		tally->instructions++;
		if (!memcmp(wanted + at, found + at, size)) {
			tally->same++;
			continue;
		}

		memcpy(&before, found + at - WORD, WORD);
		memcpy(&word, found + at, WORD);
		memcpy(&after, found + at + WORD, WORD);
		/* Memory that was cleared or filled says nothing. */
		if (!word || word == before || word == after)
			continue;
		tally->familiar += is_familiar(comparer, word);
		tally->changed += !instruction_is_patch(set, wanted + at, size) &&
				  !instruction_is_patch(set, found + at, size);
	}
}

/* Return: the first span that ends after @address. */
static size_t span_after(const struct image *image, __u64 address)
{
	return count_keys_up_to(image->instructions, image->instruction_count,
				sizeof(struct instructions), offsetof(struct instructions, end),
				address);
}

/* @view is what memory has for the function's section. */
static enum finding find_function(struct comparer *comparer, size_t number, const char *view)
{
	const struct image *image = comparer->image;
	const struct function *function = &image->functions[number];
	const struct code *code = function->code;
	enum instruction_set set = !image->is_32_bit ? SET_A64 :
				   function->symbol->is_thumb ? SET_THUMB : SET_A32;
	struct tally tally = {};
	bool mostly_same;

	for (size_t i = span_after(image, function->start);
	     i < image->instruction_count && image->instructions[i].start < function->end; i++) {
		__u64 start = MAX(image->instructions[i].start, function->start);
		__u64 end = MIN(image->instructions[i].end, function->end);

		if (image->instructions[i].code == code)
			tally_span(comparer, &tally, set, bytes_at(code, start),
				   view + (start - code->start), end - start);
	}

	if (!tally.instructions)
		return NOT_SOUGHT;
	mostly_same = 2 * tally.same >= tally.instructions;
	/* Code that is linked as writable may be changed in any way. */
	if (mostly_same && (!tally.changed || code->flags & SHF_WRITE))
		return FOUND_FUNCTION;
	if (!tally.changed)
		return FOUND_NOTHING;
	/* Code that was copied may be only in the core's cache, with anything at all in memory. */
	if (comparer->sampled[number] == SAMPLED_JUST_NOW && !image->bias &&
	    code->load_address == code->start)
		return FOUND_OTHER_CODE;
	return (tally.same + tally.familiar) * WORDS_PER_FAMILIAR >= tally.instructions ?
	       FOUND_OTHER_CODE : FOUND_NOTHING;
}

/* The section has the functions from @first up to @end. Return: whether to look no further. */
static bool look_at(struct comparer *comparer, const struct code *code, size_t first, size_t end,
		    bool cached, __u64 address)
{
	__autofree char *buffer = checked(calloc(code->end - code->start + 3 * WORD, 1));
	const struct memory_reader *memory = comparer->memory;
	bool all_found = true;

	if (memory->read(memory->context, cached, address, buffer + WORD, code->end - code->start))
		return false;
	comparer->could_read = true;
	for (size_t i = first; i < end; i++) {
		enum finding *best = &comparer->findings[i], finding;

		if (*best == FOUND_FUNCTION || !comparer->image->functions[i].symbol)
			continue;
		finding = find_function(comparer, i, buffer + WORD);
		*best = MAX(*best, finding);
		all_found &= finding == FOUND_FUNCTION || finding == NOT_SOUGHT;
	}
	return all_found;
}

/* An offset may come from a loader, which moves the code, or from the MMU, which does not. */
static void find_section(struct comparer *comparer, const struct code *code, size_t first,
			 size_t end)
{
	const __u64 bias = comparer->image->bias, loaded = code->load_address;
	const __u64 places[] = { loaded + bias, code->start + bias, loaded };

	for (int cached = 0; cached < 2; cached++)
		for (size_t i = 0; i < ARRAY_SIZE(places); i++)
			if ((!i || places[i] != places[0]) &&
			    look_at(comparer, code, first, end, cached, places[i]))
				return;
}

/* Return: whether any function has samples. */
static bool find_sampled_sections(struct comparer *comparer)
{
	const struct image *image = comparer->image;
	bool any = false;

	for (size_t first = 0, end; first < image->function_count; first = end) {
		const struct code *code = image->functions[first].code;
		bool sampled = false;

		for (end = first; end < image->function_count; end++) {
			if (image->functions[end].code != code)
				break;
			sampled |= !!comparer->sampled[end];
		}
		if (sampled && code && code->bytes)
			find_section(comparer, code, first, end);
		any |= sampled;
	}
	return any;
}

/* FOUND_FUNCTION stands for the same ID, and FOUND_OTHER_CODE for another. */
static enum finding find_build_id(const struct image *image, const struct memory_reader *memory)
{
	const GElf_Shdr note = elf_file_section(&image->file, ".note.gnu.build-id").header;
	const size_t id_offset = sizeof(GElf_Nhdr) + sizeof(ELF_NOTE_GNU);
	char found[MAX_NOTE_SIZE];

	if (note.sh_type != SHT_NOTE || !(note.sh_flags & SHF_ALLOC) || note.sh_size <= id_offset ||
	    note.sh_size > sizeof(found) ||
	    memory->read(memory->context, false, note.sh_addr + image->bias, found, note.sh_size) ||
	    memcmp(found, image->file.bytes + note.sh_offset, id_offset))
		return FOUND_NOTHING;
	return memcmp(found, image->file.bytes + note.sh_offset, note.sh_size) ? FOUND_OTHER_CODE :
										 FOUND_FUNCTION;
}

/* A build ID in memory may be left from an earlier load, so it only decides close cases. */
static enum verdict judge(const struct comparer *comparer, const size_t *counts)
{
	const size_t changed = counts[FOUND_OTHER_CODE], found = counts[FOUND_FUNCTION];
	/* A few short functions can be found by chance. */
	const bool mostly_found = found && found >= changed + counts[FOUND_NOTHING];
	enum finding build_id;

	if (!mostly_found && comparer->could_read)
		error_set("that memory does not hold the code now");
	if (!mostly_found)
		return changed ? IMAGE_DIFFERS : IMAGE_NOT_COMPARED;
	if (!changed)
		return IMAGE_MATCHES;

	build_id = find_build_id(comparer->image, comparer->memory);
	if (build_id == FOUND_FUNCTION)
		return IMAGE_MATCHES;
	if (changed > 1 || counts[FOUND_NOTHING] || build_id == FOUND_OTHER_CODE)
		return IMAGE_DIFFERS;
	return IMAGE_NEARLY_MATCHES;
}

struct comparison image_compare(const struct image *image, const enum sampled *sampled,
				const struct memory_reader *memory)
{
	__autofree enum finding *findings = checked(calloc(image->function_count + 1,
							   sizeof(*findings)));
	struct comparer comparer = {
		.image = image, .sampled = sampled, .memory = memory, .findings = findings,
	};
	size_t counts[FOUND_FUNCTION + 1] = {};
	struct comparison result = {};

	error_set("the file has no instructions for its sampled functions");
	if (!find_sampled_sections(&comparer))
		return result;
	free(comparer.words);

	for (size_t i = 0; i < image->function_count; i++) {
		counts[findings[i]]++;
		if (findings[i] == FOUND_OTHER_CODE && !result.changed++)
			result.first_changed = &image->functions[i];
	}
	result.verdict = judge(&comparer, counts);
	return result;
}
