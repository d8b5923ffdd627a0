// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/discarded.h"
#include "firmware/folded.h"
#include "firmware/image.h"
#include "firmware/windows-paths.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/sorted.h"
#include "util/text.h"

const struct elf_file *image_symbol_file(const struct image *image)
{
	return elf_file_has_symbols(&image->debug) ? &image->debug : &image->file;
}

const struct elf_file *image_dwarf_file(const struct image *image)
{
	return image->debug.elf ? &image->debug : &image->file;
}

static int open_debug_data(struct image *image)
{
	if (!image->is_copy && elf_file_open_debug(&image->debug, &image->file))
		return -1;
	image->has_lines = elf_file_has_lines(image_dwarf_file(image));
	image->dwarf = dwarf_begin_elf(image_dwarf_file(image)->elf, DWARF_C_READ, NULL);
	return 0;
}

static int refuse_stripped(const struct image *image)
{
	__autofree char *name = NULL;
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(image->file.elf, &checksum);

	name = printable(link ?: "");
	if (link && !image->debug.elf)
		return fail("%s is stripped, and its debug file %s is missing or of another build",
			    image->path, name);
	return fail("%s is stripped and names no function; give the file from before strip",
		    image->path);
}

static int by_section(const void *a, const void *b)
{
	return COMPARE((*(const struct code **)a)->section, (*(const struct code **)b)->section);
}

/* A copy lists its functions in order, as perf reads them. */
static int read_copied_functions(struct image *image)
{
	__autofree const struct code **sections = NULL;
	__u64 done = 0;

	sections = checked(calloc(image->code_count, sizeof(*sections)));
	for (size_t i = 0; i < image->code_count; i++)
		sections[i] = &image->code[i];
	qsort(sections, image->code_count, sizeof(*sections), by_section);

	for (size_t i = 0; i < image->symbol_count; i++) {
		const struct symbol *symbol = &image->symbols[i];
		const struct code wanted = { .section = symbol->section }, *key = &wanted, **code;
		bool is_shared = symbol->binding == SHARED_BINDING;

		if (symbol->section == SHN_ABS || symbol->binding == STB_LOCAL)
			continue;
		code = bsearch(&key, sections, image->code_count, sizeof(key), by_section);
		if (!code || symbol->address < done || symbol->address >= (*code)->end ||
		    symbol->size - 1 >= (*code)->end - symbol->address)
			return fail("%s is damaged", image->path);
		done = symbol->address + symbol->size;
		image->functions = grow_array(image->functions, image->function_count,
					      sizeof(*image->functions));
		image->functions[image->function_count++] = (struct function) {
			symbol->address, done, name_shown(symbol->name),
			is_shared ? NULL : symbol, *code, is_shared,
		};
	}
	return 0;
}

static int find_functions(struct image *image)
{
	bool has_bytes = false, has_names = false;
	ssize_t count;

	image->symbol_count = symbols_read(&image->symbols, image_symbol_file(image),
					   image->is_copy ? NULL : image->dwarf);
	image->code_count = code_find(&image->code, &image->file, image_symbol_file(image),
				      image->symbols, image->symbol_count);
	for (size_t i = 0; i < image->code_count; i++) {
		has_bytes |= !!image->code[i].bytes;
		has_names |= image->code[i].symbol_count;
	}
	if (image->is_copy && image->code_count)
		return read_copied_functions(image);
	if (!has_bytes && image->symbol_count)
		return fail("%s holds no code; give the program, and put its debug file beside it",
			    image->path);
	if (!has_names)
		return refuse_stripped(image);

	count = functions_find(&image->functions, image->code, image->code_count);
	if (count < 0)
		return fail("in %s, %s", image->path, error_message());
	image->function_count = count;
	if (image->dwarf) {
		folded_rename(image->functions, image->function_count, image->dwarf);
		discarded_erase(image->dwarf, image_dwarf_file(image), image->code);
		windows_paths_convert(image->dwarf, image_dwarf_file(image));
	}
	return 0;
}

int image_open(struct image *image, const char *path)
{
	int ret;

	*image = (struct image) {};
	ret = elf_file_open(&image->file, path);
	if (!ret) {
		image->path = image->file.path;
		image->is_32_bit = image->file.header.e_machine == EM_ARM;
		image->is_copy = elf_file_section(&image->file, COPY_NAMES_SECTION).handle;
		ret = open_debug_data(image) ?: find_functions(image);
	}
	if (ret) {
		image_close(image);
		return ret;
	}
	image->instruction_count = functions_instructions(&image->instructions, image->functions,
							  image->function_count);
	return 0;
}

void image_close(struct image *image)
{
	for (size_t i = 0; i < KEPT_COPIES; i++)
		free(image->copies[i].path);
	free(image->instructions);
	functions_free(image->functions, image->function_count);
	code_free(image->code, image->code_count);
	free(image->symbols);
	dwarf_end(image->dwarf);
	elf_file_close(&image->debug);
	elf_file_close(&image->file);
	*image = (struct image) {};
}

const struct function *image_function_at(const struct image *image, __u64 address)
{
	const struct function *functions = image->functions;
	size_t started = count_keys_up_to(functions, image->function_count, sizeof(*functions),
					  offsetof(struct function, start), address);

	return started && address < functions[started - 1].end ? &functions[started - 1] : NULL;
}

const struct symbol *image_symbol(const struct image *image, const char *name)
{
	const struct symbol *local = NULL;

	for (size_t i = 0; i < image->symbol_count; i++) {
		const struct symbol *symbol = &image->symbols[i];

		if (strcmp(symbol->name, name))
			continue;
		if (symbol->binding != STB_LOCAL)
			return symbol;
		local = local ?: symbol;
	}
	return local;
}
