// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "probe/mvp-symbols.h"
#include "util/error.h"

#define DRIVER_SOURCE	"sl_mvp"
#define RAM_START	0x20000000
#define RAM_END		0x20080000

/* These keep the comparison to about a second with a real probe. */
#define COMPARED_FUNCTIONS	256
#define COMPARED_BYTES		32768

/* LTO adds a suffix, as in perfcnt.lto_priv.0. */
static bool has_name(const struct symbol *symbol, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(symbol->name, name, length) && strchr(".", symbol->name[length]);
}

/* The driver's variables are static, so other files can use the same names. */
static int find_variable(const struct image *image, const char *name, size_t size, __u32 *address)
{
	size_t found = 0;

	*address = 0;
	for (size_t i = 0; i < image->symbol_count; i++) {
		const struct symbol *symbol = &image->symbols[i];

		if (symbol->size != size || symbol->type != STT_OBJECT || !has_name(symbol, name))
			continue;
		*address = symbol->address;
		if (symbol->file && strstr(symbol->file, DRIVER_SOURCE))
			return 0;
		found++;
	}
	if (found > 1)
		return fail("%s has %zu variables named %s; %s", image->path, found, name,
			    "rename those that are not the MVP driver's");
	return 0;
}

int mvp_symbols_find(struct mvp_symbols *symbols, const struct image *image)
{
	if (!image->is_32_bit)
		return fail("%s is not for a Cortex-M, but for a 64-bit core", image->path);
	if (find_variable(image, "perfcnt", MVP_COUNTERS * sizeof(__u32), &symbols->totals) ||
	    find_variable(image, "mvp_reg_cfg", sizeof(__u32), &symbols->saved_cfg) ||
	    find_variable(image, "mvp_is_enabled", 1, &symbols->is_enabled) ||
	    find_variable(image, "mvp_program_count", sizeof(__u32), &symbols->program_count))
		return -1;

	if (!symbols->totals)
		return fail("%s lacks the symbol perfcnt, the totals of the vendor's driver: %s",
			    image->path,
			    "it does not use sl_mvp.c, or was stripped of its local symbols");
	if (symbols->totals < RAM_START || symbols->totals >= RAM_END)
		return fail("%s is not for an xG24, xG26 or xG28: %s", image->path,
			    "perfcnt is outside their RAM");
	return 0;
}

static int compare_function(const struct image *image, const struct function *function,
			    size_t limit, struct openocd *openocd)
{
	size_t size = MIN(function->end - function->start, limit), skip = function->start % 4;
	size_t count = howmany(skip + size, 4);
	const struct code *code = function->code;
	__u32 words[COMPARED_BYTES / 4 + 1];

	/* Code that runs in RAM need not be there yet. */
	if (!code->bytes || function->is_shared || code->start >= RAM_START)
		return 0;
	if (openocd_read(openocd, function->start - skip, words, count))
		return -1;
	for (size_t i = 0; i < count; i++)
		words[i] = htole32(words[i]);
	if (memcmp((char *)words + skip, code->bytes + (function->start - code->start), size))
		return fail("%s is stale: its %s differs from the chip's flash; %s", image->path,
			    function->name, "give the ELF file of the build that was flashed");
	return 0;
}

/* The handler holds the address of the totals. A change elsewhere moves all that follows it. */
int mvp_symbols_verify(const struct image *image, struct openocd *openocd)
{
	size_t stride = howmany(image->function_count, COMPARED_FUNCTIONS);
	size_t each = COMPARED_BYTES / MAX(MIN(image->function_count, COMPARED_FUNCTIONS), 1);

	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		bool is_handler = strstr(function->name, "MVP_IRQHandler") ||
				  strstr(function->name, "isr_callback");

		if ((is_handler || i % stride == 0) &&
		    compare_function(image, function, is_handler ? COMPARED_BYTES : each, openocd))
			return -1;
	}
	return 0;
}
