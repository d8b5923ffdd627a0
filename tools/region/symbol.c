// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "region/symbol.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/search.h"
#include "util/text.h"

#define VERSION_HIDDEN 0x8000

/* The @index of each candidate is that of its symbol. */
struct table {
	struct candidate *candidates;
	struct symbol *symbols;
	size_t count;
	/* Whether the name that is sought is one that the file takes from a library. */
	bool is_imported;
};

static void add(struct table *table, struct symbol symbol)
{
	table->symbols = grow_array(table->symbols, table->count, sizeof(symbol));
	table->symbols[table->count] = symbol;
	table->candidates = grow_array(table->candidates, table->count, sizeof(*table->candidates));
	table->candidates[table->count] = (struct candidate) {
		.symbol = symbol.name, .address = symbol.address, .source = symbol.file,
		.index = table->count,
	};
	table->count++;
}

static void free_table(struct table *table)
{
	free(table->candidates);
	free(table->symbols);
}

/* Return: the number by which the file's symbols refer to that version, or -1. */
static int version_number(const struct elf_file *file, const char *name)
{
	struct elf_section section = elf_file_section(file, ".gnu.version_d");
	Elf_Data *data = elf_getdata(section.handle, NULL);
	GElf_Verdef version = { .vd_next = 1 };
	GElf_Verdaux first;

	for (int at = 0; version.vd_next && gelf_getverdef(data, at, &version);
	     at += version.vd_next) {
		const char *own = NULL;

		if (gelf_getverdaux(data, at + version.vd_aux, &first))
			own = elf_strptr(file->elf, section.header.sh_link, first.vda_name);
		if (own && !strcmp(own, name))
			return version.vd_ndx;
	}
	return -1;
}

/* A library keeps old versions of a function for old programs, and only @version finds those. */
static void add_dynamic(struct table *table, const struct elf_file *file, const char *name,
			const char *version)
{
	struct elf_section section = elf_file_section(file, ".dynsym");
	Elf_Data *versions = elf_getdata(elf_file_section(file, ".gnu.version").handle, NULL);
	Elf_Data *entries = elf_getdata(section.handle, NULL);
	int wanted = version ? version_number(file, version) : 0;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		const char *own = elf_strptr(file->elf, section.header.sh_link, entry.st_name);
		GElf_Versym number = 0;

		gelf_getversym(versions, i, &number);
		if (!own || !*own)
			continue;
		if (entry.st_shndx == SHN_UNDEF)
			table->is_imported |= name_fits(name, own);
		else if (version ? (number & ~VERSION_HIDDEN) == wanted :
				   !(number & VERSION_HIDDEN))
			add(table, (struct symbol) {
				.name = own, .address = entry.st_value, .size = entry.st_size,
				.type = GELF_ST_TYPE(entry.st_info),
			});
	}
}

/* nm adds @VERSION or @@VERSION to a name. This cuts it off @name. */
static struct table read_table(const struct program *program, char *name)
{
	char *version = strchr(name, '@');
	struct table table = {};

	if (version) {
		*version++ = '\0';
		version += *version == '@';
	}
	for (size_t i = 0; !version && i < program->symbol_count; i++)
		if (!symbol_mark(&program->symbols[i]))
			add(&table, program->symbols[i]);
	add_dynamic(&table, &program->file, name, version);
	return table;
}

/* The function itself goes before its clones, and those before its pieces. */
static int rank(const char *symbol, const char *name)
{
	__autofree char *original = name_before_cloning(symbol);

	if (!strcmp(symbol, name) || !strcmp(symbol, original))
		return 2;
	return !name_is_fragment(symbol);
}

/* Moves the best to the front, with no repeat from another table. Return: how many. */
static size_t put_best_first(struct candidate *fitting, size_t count, const char *name)
{
	size_t kept = 0;
	int best = 0;

	for (size_t i = 0; i < count; i++) {
		struct candidate candidate = fitting[i];
		int own = rank(candidate.symbol, name);
		bool is_repeat = false;

		if (own > best) {
			best = own;
			kept = 0;
		}
		for (size_t j = 0; j < kept && j < MAX_LISTED; j++)
			is_repeat |= fitting[j].address == candidate.address;
		if (own == best && !is_repeat) {
			fitting[i] = fitting[kept];
			fitting[kept++] = candidate;
		}
	}
	return kept;
}

static int refuse_unknown(const struct table *table, const struct program *program,
			  const char *name)
{
	__autofree char *others = search_hints(table->candidates, table->count, name);
	__autofree char *safe = printable(name);

	if (table->is_imported)
		return fail("%s takes '%s' from a library; give that library as the file",
			    program->path, safe);
	if (!program->symbol_count)
		return fail("%s is stripped and exports no '%s'; %s%s", program->path, safe,
			    "give the address that it had, or install its debug file", others);
	return fail("%s defines no symbol '%s'%s", program->path, safe, others);
}

static int refuse_several(const struct table *table, size_t count, const struct program *program,
			  const char *name)
{
	__autofree char *others = search_list(table->candidates, count);

	return fail("%s has several symbols named '%s'; give the address of one:%s", program->path,
		    name, others);
}

static int check_type(const struct symbol *symbol, const char *name)
{
	if (symbol->type == STT_GNU_IFUNC || symbol->is_ifunc)
		return fail("'%s' only chooses an implementation at load time; name that one",
			    name);
	if (symbol->type == STT_TLS)
		return fail("'%s' is thread-local, so it has no single address", name);
	return 0;
}

int symbol_find(struct symbol *symbol, const struct program *program, const char *name)
{
	char *bare = strdupa(name);
	struct table table = read_table(program, bare);
	size_t count = search_fitting(table.candidates, table.count, bare);
	int ret;

	count = put_best_first(table.candidates, count, bare);
	if (count == 1) {
		*symbol = table.symbols[table.candidates->index];
		ret = check_type(symbol, name);
	} else {
		ret = count ? refuse_several(&table, count, program, name) :
			      refuse_unknown(&table, program, name);
	}
	free_table(&table);
	return ret;
}

static void add_entry(struct function_symbols *function, const struct symbol *symbol)
{
	for (size_t i = 0; i < function->count; i++)
		if (function->at[i].address == symbol->address)
			return;
	function->at = grow_array(function->at, function->count, sizeof(*symbol));
	function->at[function->count++] = *symbol;
}

/* Of the first @count candidates, takes @first and those that are clones of the same function. */
static void gather(struct function_symbols *function, const struct table *table, size_t count,
		   struct candidate first)
{
	add_entry(function, &table->symbols[first.index]);
	for (size_t i = 0; i < count; i++) {
		const struct candidate pair[] = { first, table->candidates[i] };

		if (!search_is_one_function(pair, ARRAY_SIZE(pair)))
			continue;
		function->is_split |= !!strstr(pair[1].symbol, ".part.");
		if (!name_is_fragment(pair[1].symbol))
			add_entry(function, &table->symbols[pair[1].index]);
	}
}

static bool is_clone(const char *name)
{
	__autofree char *original = name_before_cloning(name);

	return strcmp(name, original) || strstr(name, "[clone ");
}

int symbol_find_function(struct function_symbols *function, const struct program *program,
			 const char *name)
{
	char *bare = strdupa(name);
	struct table table = read_table(program, bare);
	size_t count = search_fitting(table.candidates, table.count, bare);
	size_t best = put_best_first(table.candidates, count, bare);
	int ret = 0;

	*function = (struct function_symbols) { .is_one_clone = is_clone(bare) };
	if (!count)
		ret = !!refuse_unknown(&table, program, name);
	else if (!search_is_one_function(table.candidates, best))
		ret = refuse_several(&table, best, program, name);
	else
		ret = check_type(&table.symbols[table.candidates->index], name);
	if (!ret)
		gather(function, &table, count, *table.candidates);
	free_table(&table);
	return ret;
}

void symbol_function_at(struct function_symbols *function, const struct program *program,
			__u64 address)
{
	struct table table = read_table(program, strdupa(""));
	struct candidate found = {};

	*function = (struct function_symbols) {};
	for (size_t i = 0; i < table.count; i++)
		if (table.symbols[i].address == address &&
		    (!found.symbol || table.symbols[i].size > table.symbols[found.index].size))
			found = table.candidates[i];
	if (found.symbol) {
		function->is_one_clone = is_clone(found.symbol);
		gather(function, &table,
		       search_fitting(table.candidates, table.count, found.symbol), found);
	} else {
		add_entry(function, &(struct symbol) { .address = address });
	}
	free_table(&table);
}
