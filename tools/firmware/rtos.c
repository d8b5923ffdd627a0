// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/rtos.h"
#include "util/alloc.h"
#include "util/text.h"

/* MSR CONTEXTIDR_EL1, Xn */
#define MSR_CONTEXTIDR	0xd518d020
#define REGISTER_FIELD	0x1f

static const struct rtos_type * const types[] = RTOS_TYPES;

/* The compiler adds a suffix such as ".lto_priv.0" or ".cold" to some names. */
static bool is_named(const struct symbol *symbol, const char *name, size_t length)
{
	return symbol && !strncmp(symbol->name, name, length) && strchr(".", symbol->name[length]);
}

/* Return: the first image from @image on that has the variable with which @text starts. */
static const struct image *image_with(const struct imageset *images, const struct image *image,
				      const char *text)
{
	size_t length = strcspn(text, ".[");

	for (; image < images->images + images->count; image++)
		for (size_t i = 0; i < image->symbol_count; i++)
			if (is_named(&image->symbols[i], text, length))
				return image;
	return NULL;
}

static const struct function *find_function(const struct image *image, const char *name)
{
	for (size_t i = 0; i < image->function_count; i++)
		if (is_named(image->functions[i].symbol, name, strlen(name)))
			return &image->functions[i];
	return NULL;
}

static void find_code(struct code_spans *code, const struct image *image, const char * const *names)
{
	for (size_t i = 0; i < MAX_RTOS_FUNCTIONS && names[i]; i++) {
		const struct function *function = find_function(image, names[i]);

		if (function)
			code->spans[code->count++] = (struct code_span) {
				function->start + image->bias, function->end + image->bias
			};
	}
}

bool code_spans_hold(const struct code_spans *code, __u64 address)
{
	for (size_t i = 0; i < code->count; i++)
		if (address >= code->spans[i].start && address < code->spans[i].end)
			return true;
	return false;
}

static bool sets_contextidr(const struct function *function)
{
	__u32 word;

	if (!function || !function->code->bytes)
		return false;
	for (__u64 at = function->start; at + sizeof(word) <= function->end; at += sizeof(word)) {
		memcpy(&word, function->code->bytes + (at - function->code->start), sizeof(word));
		if ((word & ~REGISTER_FIELD) == MSR_CONTEXTIDR)
			return true;
	}
	return false;
}

static void read_code(struct rtos *rtos, const struct image *image)
{
	const struct rtos_type *type = rtos->type;

	find_code(&rtos->idle_code, image, type->idle_code);
	find_code(&rtos->interrupt_code, image, type->interrupt_code);
	rtos->is_tickless = type->is_tickless || find_function(image, type->tickless_code);
	for (size_t i = 0; i < MAX_SPELLINGS && type->hook_code[i]; i++)
		rtos->has_hook |= sets_contextidr(find_function(image, type->hook_code[i]));
}

/* Return: the image that has the variable's symbol, even if that was not enough, or NULL. */
static const struct image *find_variable(struct rtos *rtos, const struct catalogue *catalogue,
					 enum rtos_variable which)
{
	const char * const *spellings = rtos->type->variables[which];
	struct variable *variable = &rtos->variables[which];
	const struct imageset *images = catalogue->images;
	const struct image *image = NULL;

	for (size_t i = 0; i < MAX_SPELLINGS && spellings[i]; i++) {
		const struct image *holder = image_with(images, images->images, spellings[i]);

		image = holder ?: image;
		/* The driver compares whole words. */
		if (holder &&
		    !variable_find_for_cpu(variable, catalogue, spellings[i], rtos->cpu) &&
		    variable->bits == 8 * variable_word_size(variable)) {
			rtos->names[which] = spellings[i];
			return image;
		}
	}
	*variable = (struct variable) {};
	return image;
}

static bool find_block(Dwarf_Die *block, struct rtos *rtos, const struct catalogue *catalogue)
{
	Dwarf_Die *pointer = &rtos->variables[RTOS_CURRENT].type;

	if (pointer->addr && die_type(block, pointer) &&
	    dwarf_tag(block) == DW_TAG_structure_type && dwarf_haschildren(block) > 0)
		return true;
	for (size_t i = 0; i < MAX_SPELLINGS && rtos->type->block_types[i]; i++)
		if (catalogue_structure(block, catalogue, rtos->type->block_types[i]))
			return true;
	return false;
}

static int read_rtos(struct rtos *rtos, const struct catalogue *catalogue,
		     const struct image *image)
{
	static const char remedy[] = "build the RTOS itself with -g";
	const struct variable *current = &rtos->variables[RTOS_CURRENT];
	const struct image *other;
	Dwarf_Word block_size = 0;
	Dwarf_Die block;

	if (!find_block(&block, rtos, catalogue))
		return fail("%s has %s, but no debug information for its tasks; %s",
			    image->path, rtos->type->name, remedy);
	if (current->size != sizeof(__u32) && current->size != sizeof(__u64))
		return fail("%s has %s, but its pointer to the running task is unusable; %s",
			    image->path, rtos->type->name, remedy);
	other = image_with(catalogue->images, image + 1, rtos->names[RTOS_CURRENT]);
	if (other)
		return fail("both %s and %s have %s; for tasks, give only the one that is running",
			    image->path, other->path, rtos->type->name);

	dwarf_aggregate_size(&block, &block_size);
	rtos->block_size = block_size;
	rtos->cpus = current->cpus ?: 1;
	if (variable_member(&rtos->name, &block, rtos->type->name_member))
		rtos->name = (struct variable) {};
	for (int which = RTOS_CURRENT + 1; which < RTOS_VARIABLES; which++)
		find_variable(rtos, catalogue, which);
	read_code(rtos, image);
	return 0;
}

bool rtos_is_present(const struct imageset *images)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const char * const *spellings = types[i]->variables[RTOS_CURRENT];

		for (size_t j = 0; j < MAX_SPELLINGS && spellings[j]; j++)
			if (image_with(images, images->images, spellings[j]))
				return true;
	}
	return false;
}

static int refuse_unknown(void)
{
	__autofree char *known = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		__autofree char *before = known;

		known = text_of("%s%s%s", before ?: "", before ? ", " : "", types[i]->name);
	}
	return fail("found no known RTOS (%s) in the firmware; %s", known,
		    "give --elf the file that has the RTOS, or do without tasks");
}

int rtos_find(struct rtos *rtos, const struct catalogue *catalogue, size_t cpu)
{
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const struct image *image;

		*rtos = (struct rtos) { .type = types[i], .cpu = cpu };
		image = find_variable(rtos, catalogue, RTOS_CURRENT);
		if (!image)
			continue;
		/* Other software may happen to use the same name. */
		ret = read_rtos(rtos, catalogue, image);
		if (!ret)
			return 0;
	}
	*rtos = (struct rtos) {};
	return ret ?: refuse_unknown();
}
