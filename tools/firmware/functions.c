// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "firmware/functions.h"
#include "util/alloc.h"
#include "util/names.h"
#include "util/text.h"

#define MAX_OVERLAYS 256

struct list {
	struct function *at;
	size_t count;
};

static void append(struct list *list, struct function function)
{
	list->at = grow_array(list->at, list->count, sizeof(function));
	list->at[list->count++] = function;
}

static const struct symbol *mark_at(const struct code *code, __u64 address)
{
	size_t count = code_marks_up_to(code, address);

	return count ? code->marks[count - 1] : NULL;
}

static bool instructions_begin_at(const struct code *code, __u64 address)
{
	const struct symbol *mark = mark_at(code, address);

	return mark && mark->address == address && symbol_mark(mark) == CODE_MARK;
}

static bool names_code(const struct code *code, const struct symbol *symbol)
{
	const struct symbol *mark = mark_at(code, symbol->address);

	/* armlink's notes to itself, such as $b and $v0. */
	if (symbol->name[0] == '$' && !strchr(symbol->name + 1, '$') && !symbol->size)
		return false;
	switch (symbol->type) {
	case STT_FUNC:
		return true;
	case STT_NOTYPE:
		return code->flags & SHF_EXECINSTR || (mark && symbol_mark(mark) == CODE_MARK);
	default:
		/* Some vector tables are declared as objects. */
		return instructions_begin_at(code, symbol->address);
	}
}

/* Only its name tells a linker script's symbol from a label of assembly. */
static bool is_like_a_boundary(const char *name)
{
	static const char * const patterns[] = {
		"*$$*", "*_start", "*_begin", "*_base", "*_end", "*_limit", "start_*", "stop_*",
		"end", "?(s|e)text",
	};

	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, FNM_CASEFOLD | FNM_EXTMATCH))
			return true;
	return false;
}

/* Return: above 0 if @a is the better name. Between functions, this is perf's own choice. */
static int compare_names(const struct symbol *a, const struct symbol *b)
{
	int plainer = COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
	int order = COMPARE(a->type == STT_FUNC, b->type == STT_FUNC);

	if (!order && a->type != STT_FUNC)
		order = COMPARE(is_like_a_boundary(b->name), is_like_a_boundary(a->name)) ?:
			plainer;
	return order ?: COMPARE(a->binding != STB_WEAK, b->binding != STB_WEAK) ?:
	       COMPARE(a->binding == STB_GLOBAL, b->binding == STB_GLOBAL) ?: plainer ?:
	       COMPARE(strlen(a->name), strlen(b->name)) ?: COMPARE(b, a);
}

/* At one address, the outer function comes before the inner, and the best name last. */
static int by_nesting(const void *a, const void *b)
{
	const struct function *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(second->end, first->end) ?:
	       compare_names(first->symbol, second->symbol);
}

/*
 * Lists what each symbol claims. One with no size claims up to the next symbol, unless it
 * is a label within a function that has a size.
 */
static struct list find_claims(const struct code *code)
{
	struct list claims = {};
	__u64 sized_until = 0;

	for (size_t first = 0, next = 0; first < code->symbol_count; first = next) {
		__u64 start = code->symbols[first]->address, end;

		for (; next < code->symbol_count && code->symbols[next]->address == start; next++) {
			const struct symbol *symbol = code->symbols[next];

			if (!symbol->size || !names_code(code, symbol))
				continue;
			end = start + MIN(symbol->size, code->end - start);
			append(&claims, (struct function) { start, end, .symbol = symbol });
			sized_until = MAX(sized_until, end);
		}
		end = next < code->symbol_count ? code->symbols[next]->address : code->end;
		for (size_t i = first; start >= sized_until && i < next; i++)
			if (names_code(code, code->symbols[i]))
				append(&claims, (struct function) {
					start, end, .symbol = code->symbols[i],
				});
	}
	if (claims.count)
		qsort(claims.at, claims.count, sizeof(*claims.at), by_nesting);
	return claims;
}

/* Gives each address to the innermost claim. */
static void add_section(struct list *functions, const struct code *code)
{
	struct list claims = find_claims(code);
	/* The claims that have begun make a stack at the front of their own array. */
	size_t depth = 0;
	__u64 done = 0;

	for (size_t i = 0; i <= claims.count; i++) {
		__u64 limit = i < claims.count ? claims.at[i].start : code->end;

		while (depth && done < limit) {
			const struct function *inner = &claims.at[depth - 1];
			__u64 end = MIN(inner->end, limit);

			if (end <= done) {
				depth--;
				continue;
			}
			append(functions, (struct function) {
				done, end, name_shown(inner->symbol->name), inner->symbol, code,
				.is_shared = false,
			});
			done = end;
		}
		done = limit;
		if (i < claims.count)
			claims.at[depth++] = claims.at[i];
	}
	if (!claims.count) {
		__autofree char *name = text_of("[%s]", code->name);

		append(functions, (struct function) {
			code->start, code->end, printable(name), .code = code,
		});
	}
	free(claims.at);
}

static int by_start(const void *a, const void *b)
{
	const struct function *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(first->code, second->code);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

static int by_name_of_pointer(const void *a, const void *b)
{
	return by_name(*(const struct function **)a, *(const struct function **)b);
}

static char *signature(const struct function *function)
{
	__autofree char *original = name_before_cloning(function->symbol->name);

	return name_in_full(original);
}

/* Rust's hashes would tell its functions apart too, but they change from build to build. */
static bool are_overloads(struct function **namesakes, size_t count)
{
	__autofree char *first = count > 1 ? signature(*namesakes) : NULL;
	bool differ = false;

	for (size_t i = 1; !differ && i < count && strchr(first, '('); i++) {
		__autofree char *other = signature(namesakes[i]);

		differ = strcmp(first, other);
	}
	return differ;
}

/* C++ functions get their parameters only where the name alone would not tell them apart. */
static void name_overloads(const struct list *all)
{
	__autofree struct function **mangled = checked(calloc(all->count + 1, sizeof(*mangled)));
	size_t count = 0, next;

	for (size_t i = 0; i < all->count; i++)
		if (all->at[i].symbol && !strncmp(all->at[i].symbol->name, "_Z", 2))
			mangled[count++] = &all->at[i];
	qsort(mangled, count, sizeof(*mangled), by_name_of_pointer);

	for (size_t first = 0; first < count; first = next) {
		for (next = first + 1; next < count && !by_name(mangled[first], mangled[next]);)
			next++;
		if (!are_overloads(mangled + first, next - first))
			continue;
		for (size_t i = first; i < next; i++) {
			free(mangled[i]->name);
			mangled[i]->name = signature(mangled[i]);
		}
	}
}

static char *join_names(struct function *candidates, size_t count)
{
	char *names;
	size_t size;
	FILE *to = checked(open_memstream(&names, &size));

	qsort(candidates, count, sizeof(*candidates), by_name);
	for (size_t i = 0; i < count; i++)
		if (!i || by_name(&candidates[i - 1], &candidates[i]))
			fprintf(to, "%s%s", i ? "|" : "", candidates[i].name);
	fclose(to);
	return checked(names);
}

/* Cuts the functions of overlays into parts that each have one set of candidates. */
static int merge_overlays(struct list *merged, const struct list *all)
{
	struct function open[MAX_OVERLAYS];
	size_t count = 0, next = 0;
	__u64 start = 0;

	while (count || next < all->count) {
		struct function part;

		if (!count)
			start = all->at[next].start;
		for (; next < all->count && all->at[next].start == start; next++) {
			if (count == MAX_OVERLAYS)
				return fail("over %d overlays share the address %#llx",
					    MAX_OVERLAYS, start);
			open[count++] = all->at[next];
		}

		part = (struct function) {
			start, next < all->count ? all->at[next].start : ~0ULL,
			join_names(open, count), count > 1 ? NULL : open->symbol, open->code,
			.is_shared = count > 1,
		};
		for (size_t i = 0; i < count; i++)
			part.end = MIN(part.end, open[i].end);
		append(merged, part);

		start = part.end;
		for (size_t i = count; i--;)
			if (open[i].end == start)
				open[i] = open[--count];
	}
	return 0;
}

ssize_t functions_find(struct function **functions, const struct code *code, size_t count)
{
	struct list all = {}, merged = {};
	bool has_overlays = false;
	int ret;

	for (size_t i = 0; i < count; i++) {
		add_section(&all, &code[i]);
		has_overlays |= i && code[i].start < code[i - 1].end;
	}
	name_overloads(&all);
	*functions = all.at;
	if (!has_overlays)
		return all.count;

	qsort(all.at, all.count, sizeof(*all.at), by_start);
	ret = merge_overlays(&merged, &all);
	functions_free(all.at, all.count);
	if (ret)
		functions_free(merged.at, merged.count);
	*functions = ret ? NULL : merged.at;
	return ret ?: (ssize_t)merged.count;
}

void functions_free(struct function *functions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(functions[i].name);
	free(functions);
}

/* Among variables, a label may name one, for the assembler does not always mark data. */
static bool is_surely_code(const struct function *function)
{
	const struct code *code = function->code;

	if (!code->bytes || function->is_shared || function->start < code->start)
		return false;
	return !(code->flags & SHF_WRITE) || instructions_begin_at(code, function->start) ||
	       (function->symbol && function->symbol->type == STT_FUNC && function->symbol->size);
}

size_t functions_instructions(struct instructions **spans, const struct function *functions,
			      size_t count)
{
	size_t found = 0;

	*spans = NULL;
	for (const struct function *function = functions; count--; function++) {
		const struct code *code = function->code;
		size_t next = code_marks_up_to(code, function->start);
		__u64 start = function->start, end;

		for (; is_surely_code(function) && start < function->end; start = end, next++) {
			end = next < code->mark_count ? code->marks[next]->address : code->end;
			end = MIN(end, function->end);
			if (start == end ||
			    (next && symbol_mark(code->marks[next - 1]) == DATA_MARK))
				continue;
			*spans = grow_array(*spans, found, sizeof(**spans));
			(*spans)[found++] = (struct instructions) { start, end, code };
		}
	}
	return found;
}
