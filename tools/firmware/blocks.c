// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "firmware/blocks.h"
#include "util/alloc.h"
#include "util/text.h"

static int by_address(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

void blocks_find(struct blocks *blocks, const struct rtos *rtos, const struct imageset *images)
{
	*blocks = (struct blocks) { .rtos = rtos };
	for (size_t i = 0; rtos->block_size && i < images->count; i++) {
		const struct image *image = &images->images[i];

		for (size_t j = 0; j < image->symbol_count; j++) {
			struct symbol symbol = image->symbols[j];

			if (symbol.type != STT_OBJECT || !symbol.size ||
			    symbol.size % rtos->block_size)
				continue;
			symbol.address += image->bias;
			blocks->variables = grow_array(blocks->variables, blocks->count,
						       sizeof(symbol));
			blocks->variables[blocks->count++] = symbol;
		}
	}
	if (blocks->count)
		qsort(blocks->variables, blocks->count, sizeof(*blocks->variables), by_address);
}

void blocks_free(struct blocks *blocks)
{
	free(blocks->variables);
	*blocks = (struct blocks) {};
}

static int by_holding(const void *key, const void *element)
{
	const struct symbol *symbol = element;
	const __u64 *address = key;

	return *address < symbol->address ? -1 : *address - symbol->address >= symbol->size;
}

char *blocks_name(const struct blocks *blocks, __u64 address)
{
	const char *name, *prefix = blocks->rtos->type->block_prefix ?: "";
	__u64 size = blocks->rtos->block_size;
	const struct symbol *symbol = NULL;
	int length;

	if (blocks->count)
		symbol = bsearch(&address, blocks->variables, blocks->count, sizeof(*symbol),
				 by_holding);
	if (!symbol || (address - symbol->address) % size)
		return NULL;

	name = symbol->name + (strncmp(symbol->name, prefix, strlen(prefix)) ? 0 : strlen(prefix));
	/* A function's static has a suffix such as ".0". */
	length = strcspn(name, ".");
	if (symbol->size == size)
		return text_of("%.*s", length, name);
	return text_of("%.*s[%llu]", length, name, (address - symbol->address) / size);
}
