// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "region/symbol.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/search.h"
#include "util/text.h"

#define VERSION_HIDDEN 0x8000

/* The @index of each candidate is that of its entry. */
struct table {
	struct candidate *candidates;
	GElf_Sym *entries;
	size_t count;
};

static Elf_Scn *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

static void read_table(struct table *table, Elf *elf, GElf_Word type)
{
	GElf_Shdr header, unused;
	Elf_Data *entries = elf_getdata(find_section(elf, type, &header), NULL);
	Elf_Data *versions = elf_getdata(find_section(elf, SHT_GNU_versym, &unused), NULL);
	const char *source = NULL;
	GElf_Versym version;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		const char *name = elf_strptr(elf, header.sh_link, entry.st_name);

		if (GELF_ST_TYPE(entry.st_info) == STT_FILE) {
			source = name && *name ? name : NULL;
			continue;
		}
		if (!name || !*name || *name == '$' || entry.st_shndx == SHN_UNDEF)
			continue;
		/* A library keeps old versions of a function for old programs. */
		if (type == SHT_DYNSYM && gelf_getversym(versions, i, &version) &&
		    version & VERSION_HIDDEN)
			continue;
		table->entries = grow_array(table->entries, table->count, sizeof(entry));
		table->entries[table->count] = entry;
		table->candidates = grow_array(table->candidates, table->count,
					       sizeof(*table->candidates));
		table->candidates[table->count] = (struct candidate) {
			.symbol = name, .address = entry.st_value, .index = table->count,
			.source = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? source : NULL,
		};
		table->count++;
	}
}

/* A trigger has one address, so the function itself goes before its clones and pieces. */
static int rank(const char *symbol, const char *name)
{
	__autofree char *original = name_before_cloning(symbol);

	if (!strcmp(symbol, name) || !strcmp(symbol, original))
		return 2;
	return !name_is_fragment(symbol);
}

/* Keeps the best at the front, with no repeat from the other table. Return: how many. */
static size_t keep_best(struct candidate *fitting, size_t count, const char *name)
{
	size_t kept = 0;
	int best = 0;

	for (size_t i = 0; i < count; i++) {
		int own = rank(fitting[i].symbol, name);
		bool is_repeat = false;

		if (own > best) {
			best = own;
			kept = 0;
		}
		for (size_t j = 0; j < kept && j < MAX_LISTED; j++)
			is_repeat |= fitting[j].address == fitting[i].address;
		if (own == best && !is_repeat)
			fitting[kept++] = fitting[i];
	}
	return kept;
}

static int choose(struct program_symbol *symbol, struct table *table, bool is_stripped,
		  const char *path, const char *name)
{
	size_t count = search_fitting(table->candidates, table->count, name);
	__autofree char *others = NULL;
	const GElf_Sym *entry;

	count = keep_best(table->candidates, count, name);
	if (count > 1) {
		others = search_list(table->candidates, count);
		return fail("%s has several symbols named '%s'; give the address of one:%s", path,
			    name, others);
	}
	if (!count) {
		others = search_hints(table->candidates, table->count, name);
		if (is_stripped)
			return fail("%s is stripped and exports no '%s'; %s%s", path, name,
				    "give the address that it had", others);
		return fail("%s defines no symbol '%s'%s", path, name, others);
	}

	entry = &table->entries[table->candidates->index];
	symbol->address = entry->st_value;
	symbol->size = entry->st_size;
	symbol->type = GELF_ST_TYPE(entry->st_info);
	if (symbol->type == STT_GNU_IFUNC)
		return fail("'%s' only chooses an implementation at load time; name that one",
			    name);
	if (symbol->type == STT_TLS)
		return fail("'%s' is thread-local, so it has no single address", name);
	return 0;
}

int symbol_find(struct program_symbol *symbol, Elf *elf, const char *path, const char *name)
{
	struct table table = {};
	bool is_stripped;
	int ret;

	read_table(&table, elf, SHT_SYMTAB);
	is_stripped = !table.count;
	read_table(&table, elf, SHT_DYNSYM);
	ret = choose(symbol, &table, is_stripped, path, name);
	free(table.candidates);
	free(table.entries);
	return ret;
}
