// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "system/kernel.h"
#include "system/program-file.h"
#include "system/symbols.h"
#include "util/alloc.h"
#include "util/sorted.h"
#include "util/text.h"

/* A module's first function is at most this far from its start. */
#define MODULE_HEAD 4096

/* As perf prefers them: with a size, not weak, global, with fewer underscores, and longer. */
static int merit_of(const char *name, bool has_size, int binding)
{
	return has_size << 24 | (binding != STB_WEAK) << 23 | (binding == STB_GLOBAL) << 22 |
	       (15 - MIN(strspn(name, "_"), 15)) << 16 | MIN(strlen(name), 0xffff);
}

static void add_symbol(struct symbol_table *table, const char *name, __u64 start, __u64 end,
		       int merit)
{
	table->symbols = grow_array(table->symbols, table->count, sizeof(*table->symbols));
	table->symbols[table->count++] = (struct linux_symbol) {
		.start = start, .end = end, .name = checked(strdup(name)), .merit = merit,
	};
}

static int by_start_and_merit(const void *a, const void *b)
{
	const struct linux_symbol *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(second->merit, first->merit);
}

/* Drops the aliases, and ends each function at the next one, if not before. */
static void tidy(struct symbol_table *table)
{
	struct linux_symbol *symbols = table->symbols;
	size_t kept = 0;

	if (table->count)
		qsort(symbols, table->count, sizeof(*symbols), by_start_and_merit);
	for (size_t i = 0; i < table->count; i++) {
		if (kept && symbols[kept - 1].start == symbols[i].start) {
			free(symbols[i].name);
			continue;
		}
		if (kept)
			symbols[kept - 1].end = MIN(symbols[kept - 1].end, symbols[i].start);
		symbols[kept++] = symbols[i];
	}
	table->count = kept;
}

static void add_segments(struct symbol_table *table, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		table->segments = grow_array(table->segments, table->segment_count,
					     sizeof(*table->segments));
		table->segments[table->segment_count++] =
			(struct segment) { header.p_offset, header.p_filesz, header.p_vaddr };
	}
}

static void add_elf_symbol(struct symbol_table *table, Dwfl_Module *module, int number)
{
	GElf_Word section_number;
	GElf_Addr address;
	GElf_Shdr section;
	Dwarf_Addr bias;
	GElf_Sym symbol;
	Elf *elf;
	const char *name = dwfl_module_getsym_info(module, number, &symbol, &address,
						   &section_number, &elf, &bias);
	int type = GELF_ST_TYPE(symbol.st_info);

	/* Arm's $x and $d only mark where code and data begin. */
	if (!name || !*name || *name == '$' ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    !gelf_getshdr(elf_getscn(elf, section_number), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return;
	/* Bit 0 marks a Thumb function. */
	if (gelf_getclass(elf) == ELFCLASS32 && type == STT_FUNC)
		address &= ~1ULL;
	add_symbol(table, name, address,
		   symbol.st_size ? address + symbol.st_size :
				    section.sh_addr + bias + section.sh_size,
		   merit_of(name, symbol.st_size, GELF_ST_BIND(symbol.st_info)));
}

/* libdwfl turns to a separate debug file or to the dynamic symbols, if the file is stripped. */
static void load_elf(struct symbol_table *table, const struct mapping *mapping)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_build_id_find_debuginfo };
	Dwfl *session = checked(dwfl_begin(&callbacks));
	int fd = program_file_open(mapping);
	Dwfl_Module *module = fd < 0 ? NULL :
			      dwfl_report_elf(session, "program", mapping->path, fd, 0, true);
	Dwarf_Addr bias;

	if (module) {
		dwfl_report_end(session, NULL, NULL);
		add_segments(table, dwfl_module_getelf(module, &bias));
		for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++)
			add_elf_symbol(table, module, i);
	} else if (fd >= 0) {
		close(fd);
	}
	dwfl_end(session);
}

/* Return: whether @kallsyms has the symbol that places @kernel, and how far off in *@shift. */
static bool find_shift(__u64 *shift, FILE *kallsyms, const struct mapping *kernel)
{
	struct kernel_symbol symbol;

	while (kernel_next_symbol(kallsyms, &symbol)) {
		if (strcmp(symbol.name, kernel->path + strlen(KERNEL_PATH)))
			continue;
		*shift = kernel->offset - symbol.address;
		rewind(kallsyms);
		return symbol.address;
	}
	return false;
}

/* A kernel is placed anew at each boot. Without a build ID, only the same place will do. */
static FILE *open_kallsyms(__u64 *shift, const struct mapping *kernel)
{
	__autofree char *cached = program_file_in_cache(&kernel->build_id, "kallsyms");
	const struct build_id running = kernel_build_id(), *id = &kernel->build_id;
	const char * const paths[] = {
		!id->size || build_ids_equal(id, &running) ? RUNNING_SYMBOLS : NULL,
		id->size ? cached : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		FILE *kallsyms = paths[i] ? fopen(paths[i], "re") : NULL;

		if (kallsyms && find_shift(shift, kallsyms, kernel) && (id->size || !*shift))
			return kallsyms;
		if (kallsyms)
			fclose(kallsyms);
	}
	return NULL;
}

static void add_kernel_symbol(struct symbol_table *table, const struct mapping *mapping,
			      const char *name, __u64 address)
{
	if (address - mapping->address < mapping->size)
		add_symbol(table, name, address, mapping->address + mapping->size,
			   merit_of(name, false, STB_LOCAL));
}

/* kallsyms lists the kernel's own code first, in order. Return: whether all modules are to come. */
static bool load_kernel(struct symbol_table *table, FILE *kallsyms, const struct mapping *text,
			__u64 shift)
{
	struct kernel_symbol symbol;

	while (kernel_next_symbol(kallsyms, &symbol) && !symbol.module &&
	       symbol.address + shift < text->address + text->size)
		if (symbol.is_code)
			add_kernel_symbol(table, text, symbol.name, symbol.address + shift);
	return !feof(kallsyms) && !symbol.module;
}

static void drop_symbols(struct symbol_table *table)
{
	while (table->count)
		free(table->symbols[--table->count].name);
}

/* Modules are placed one by one, so their symbols hold only if the module is where it was. */
static void load_module(struct symbol_table *table, FILE *kallsyms, const struct mapping *module)
{
	struct kernel_symbol symbol;
	bool starts_there = false;

	while (kernel_next_symbol(kallsyms, &symbol)) {
		if (!symbol.is_code || !symbol.module || strcmp(symbol.module, module->path) ||
		    *symbol.name == '$')
			continue;
		starts_there |= symbol.address - module->address < MODULE_HEAD;
		add_kernel_symbol(table, module, symbol.name, symbol.address);
	}
	if (!starts_there)
		drop_symbols(table);
}

void symbol_table_load(struct symbol_table *table, const struct mapping *mapping,
		       const struct mapping *kernel, FILE **rest_of_kallsyms)
{
	FILE *kallsyms = NULL;
	__u64 shift = 0;

	*table = (struct symbol_table) {};
	if (mapping->pid != KERNEL_PID) {
		load_elf(table, mapping);
	} else if (mapping != kernel && *rest_of_kallsyms) {
		kallsyms = *rest_of_kallsyms;
		*rest_of_kallsyms = NULL;
	} else if (kernel) {
		kallsyms = open_kallsyms(&shift, kernel);
	}

	if (kallsyms && mapping != kernel)
		load_module(table, kallsyms, mapping);
	if (kallsyms && mapping == kernel && load_kernel(table, kallsyms, mapping, shift) &&
	    !*rest_of_kallsyms)
		*rest_of_kallsyms = kallsyms;
	else if (kallsyms)
		fclose(kallsyms);
	tidy(table);
}

__u64 symbol_table_link_address(const struct symbol_table *table, const struct mapping *mapping,
				__u64 address)
{
	__u64 offset = address - mapping->address + mapping->offset;

	if (mapping->pid == KERNEL_PID)
		return address;
	for (size_t i = 0; i < table->segment_count; i++)
		if (offset - table->segments[i].offset < table->segments[i].size)
			return offset - table->segments[i].offset + table->segments[i].linked_at;
	return offset;
}

struct linux_symbol *symbol_table_find(const struct symbol_table *table, __u64 linked_at)
{
	size_t count = count_keys_up_to(table->symbols, table->count, sizeof(*table->symbols),
					offsetof(struct linux_symbol, start), linked_at);

	if (!count || linked_at >= table->symbols[count - 1].end)
		return NULL;
	return &table->symbols[count - 1];
}

void symbol_table_free(struct symbol_table *table, void (*free_function)(void *function))
{
	for (size_t i = 0; i < table->count; i++)
		if (table->symbols[i].function)
			free_function(table->symbols[i].function);
	drop_symbols(table);
	free(table->symbols);
	free(table->segments);
}
