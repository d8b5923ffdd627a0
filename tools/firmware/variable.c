// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/variable.h"
#include "util/alloc.h"
#include "util/text.h"

#define NO_CPU		SIZE_MAX
#define MAX_WORD	sizeof(__u64)
/* Unnamed members and base classes, one within another. A damaged file could loop. */
#define MAX_NESTING	8

/* How far an expression has been followed. */
struct place {
	struct variable *variable;
	/* For an array: how many of its dimensions have their index. */
	unsigned int indexed;
	/* For messages. */
	const char *text;
	int length;
};

static bool read_number(Dwarf_Word *value, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), value);
}

static bool is_structure(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

static __u64 member_offset(Dwarf_Die *member)
{
	Dwarf_Attribute location;
	size_t count;
	Dwarf_Op *op;

	/* libdw gives a plain number as this operation too. */
	if (!dwarf_attr(member, DW_AT_data_member_location, &location))
		return 0;
	if (dwarf_getlocation(&location, &op, &count) || count != 1 ||
	    op->atom != DW_OP_plus_uconst)
		return UINT64_MAX;
	return op->number;
}

static void place_bit_field(struct variable *variable, Dwarf_Die *member, Dwarf_Word bits)
{
	Dwarf_Word first = 0, unit = 0;
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;

	/* Before DWARF 5, the position counts from the top of a unit of storage. */
	if (!dwarf_formsdata(dwarf_attr(member, DW_AT_bit_offset, &attribute), &from_top)) {
		if (!read_number(&unit, member, DW_AT_byte_size))
			dwarf_aggregate_size(&variable->type, &unit);
		first = 8 * unit - from_top - bits;
	}
	read_number(&first, member, DW_AT_data_bit_offset);
	variable->address += first / 8;
	variable->first_bit = first % 8;
	variable->bits = bits;
}

/* Return: whether @variable had such a member, which it then becomes. */
static bool enter_member(struct variable *variable, const char *name, int depth)
{
	Dwarf_Die member;

	if (depth > MAX_NESTING || dwarf_child(&variable->type, &member))
		return false;
	do {
		const char *own_name = dwarf_diename(&member);
		struct variable inner = *variable;
		int tag = dwarf_tag(&member);
		Dwarf_Word bits;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&member, DW_AT_declaration) ||
		    member_offset(&member) == UINT64_MAX || !die_type(&inner.type, &member))
			continue;
		inner.address += member_offset(&member);
		if (own_name ? strcmp(own_name, name) :
		    !is_structure(&inner.type) || !enter_member(&inner, name, depth + 1))
			continue;
		if (read_number(&bits, &member, DW_AT_bit_size))
			place_bit_field(&inner, &member, bits);
		*variable = inner;
		return true;
	} while (!dwarf_siblingof(&member, &member));
	return false;
}

static int refuse_step(struct place *place, const char *wanted)
{
	if (dwarf_tag(&place->variable->type) == DW_TAG_pointer_type)
		return fail("%.*s is a pointer, which cannot be followed; name what it points to",
			    place->length, place->text);
	return fail("%.*s is not %s", place->length, place->text, wanted);
}

static int take_member(struct place *place, const char *name)
{
	if (!is_structure(&place->variable->type))
		return refuse_step(place, "a structure");
	if (!enter_member(place->variable, name, 0))
		return fail("%.*s has no member called %s", place->length, place->text, name);
	return 0;
}

/* Return: UINT64_MAX if the array's declaration leaves it open. */
static __u64 dimension_length(Dwarf_Die *dimension)
{
	Dwarf_Word number;

	if (read_number(&number, dimension, DW_AT_count))
		return number;
	return read_number(&number, dimension, DW_AT_upper_bound) ? number + 1 : UINT64_MAX;
}

static int take_element(struct place *place, __u64 index, __u64 *length)
{
	struct variable *variable = place->variable;
	unsigned int dimensions = 0;
	Dwarf_Die element, dimension;
	Dwarf_Word stride;

	if (dwarf_tag(&variable->type) != DW_TAG_array_type ||
	    !die_type(&element, &variable->type) || dwarf_aggregate_size(&element, &stride) ||
	    dwarf_child(&variable->type, &dimension))
		return refuse_step(place, "an array");
	*length = 0;
	do {
		if (dimensions == place->indexed)
			*length = dimension_length(&dimension);
		else if (dimensions > place->indexed)
			stride *= dimension_length(&dimension);
		dimensions++;
	} while (!dwarf_siblingof(&dimension, &dimension));

	if (index >= *length)
		return fail("%.*s has only %llu elements", place->length, place->text, *length);
	variable->address += index * stride;
	if (++place->indexed == dimensions) {
		variable->type = element;
		place->indexed = 0;
	}
	return 0;
}

static int take_index(struct place *place, const char *text, size_t cpu)
{
	__u64 length;
	int ret;

	if (cpu == NO_CPU || strcmp(text, "*")) {
		ret = parse_number("an index", text);
		return ret < 0 ? ret : take_element(place, ret, &length);
	}
	if (dwarf_tag(&place->variable->type) != DW_TAG_array_type)
		return 0;
	ret = take_element(place, cpu, &length);
	if (!ret)
		place->variable->cpus = length;
	return ret;
}

static int follow(struct place *place, size_t cpu)
{
	const char *step;
	int ret = 0;

	while (!ret && *(step = place->text + place->length)) {
		__autofree char *word = checked(strdup(step + 1));
		size_t length = strcspn(word, *step == '[' ? "]" : ".[-");

		word[length] = '\0';
		if (*step == '.' && length)
			ret = take_member(place, word);
		else if (*step == '[' && step[++length] == ']')
			ret = take_index(place, word, cpu);
		else if (!strncmp(step, "->", 2))
			ret = refuse_step(place, "a pointer");
		else
			ret = fail_usage("'%s' is not like count, motor.speed or samples[3]",
					 place->text);
		place->length += length + 1;
	}
	return ret;
}

static enum encoding encoding_of(Dwarf_Die type)
{
	Dwarf_Word encoding = DW_ATE_unsigned;
	const char *name = dwarf_diename(&type);

	if (dwarf_tag(&type) == DW_TAG_pointer_type)
		return POINTER;
	if (dwarf_tag(&type) != DW_TAG_base_type && dwarf_tag(&type) != DW_TAG_enumeration_type)
		return NOT_A_NUMBER;
	if (!read_number(&encoding, &type, DW_AT_encoding) && die_type(&type, &type))
		read_number(&encoding, &type, DW_AT_encoding);

	switch (encoding) {
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return UNSIGNED;
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return SIGNED;
	case DW_ATE_boolean:
		return BOOLEAN;
	case DW_ATE_float:
		return name && !strcmp(name, "__bf16") ? NOT_A_NUMBER : FLOATING;
	default:
		return NOT_A_NUMBER;
	}
}

static void describe(struct variable *variable)
{
	Dwarf_Word size = 0;

	dwarf_aggregate_size(&variable->type, &size);
	variable->encoding = encoding_of(variable->type);
	variable->size = variable->bits ? (variable->first_bit + variable->bits + 7ULL) / 8 : size;
	variable->bits = variable->bits ?: 8 * size;
}

size_t variable_word_size(const struct variable *variable)
{
	size_t size = 1;

	while (size <= MAX_WORD && variable->address % size + variable->size > size)
		size *= 2;
	return size;
}

static int check_number(struct variable *variable, const char *text)
{
	bool is_odd_float = variable->encoding == FLOATING && variable->bits != 16 &&
			    variable->bits != 32 && variable->bits != 64;

	if (variable->type.addr && dwarf_tag(&variable->type) == DW_TAG_array_type)
		return fail("%s is an array; name one element, such as %s[0]", text, text);
	if (variable->type.addr && is_structure(&variable->type))
		return fail("%s is a structure; name one member, as %s.MEMBER", text, text);
	if (!variable->encoding || !variable->size || variable->size > MAX_WORD || is_odd_float ||
	    !variable->bits || variable->first_bit + variable->bits > 8 * variable->size)
		return fail("%s is not an integer, enum, bool, pointer or float of up to 64 bits",
			    text);
	if (variable_word_size(variable) > MAX_WORD)
		return fail("%s straddles two 64-bit words, and could be read torn; align it",
			    text);
	return 0;
}

/* Return: the length of the variable's name, with its scopes. A file's name has a dot too. */
static int name_length(const char *text)
{
	const char *last = strrchr(text, ':') ?: text;

	return last - text + strcspn(last, ".[-");
}

static int find_symbol(struct variable *variable, const struct imageset *images, const char *name)
{
	for (size_t i = 0; i < images->count; i++) {
		const struct symbol *symbol = image_symbol(&images->images[i], name);

		if (!symbol || symbol->type != STT_OBJECT)
			continue;
		variable->image = &images->images[i];
		variable->address = symbol->address + variable->image->bias;
		variable->size = symbol->size;
		variable->bits = 8 * symbol->size;
		variable->encoding = UNSIGNED;
		return check_number(variable, name);
	}
	return -1;
}

int variable_find_for_cpu(struct variable *variable, const struct catalogue *catalogue,
			  const char *text, size_t cpu)
{
	struct place place = { .variable = variable, .text = text, .length = name_length(text) };
	__autofree char *name = checked(strndup(text, place.length));
	struct catalogue_entry entry;
	int ret;

	*variable = (struct variable) {};
	ret = catalogue_variable(&entry, catalogue, name);
	if (ret && cpu != NO_CPU && !strchr(text, '.'))
		return find_symbol(variable, catalogue->images, name);
	if (ret)
		return ret;
	variable->image = entry.image;
	variable->address = entry.address;
	if (!die_type(&variable->type, &entry.die))
		return fail("the debug information gives %s no type; build with -g, not -g1", name);

	ret = follow(&place, cpu);
	if (ret)
		return ret;
	describe(variable);
	return check_number(variable, text);
}

int variable_find(struct variable *variable, const struct catalogue *catalogue, const char *text)
{
	return variable_find_for_cpu(variable, catalogue, text, NO_CPU);
}

int variable_member(struct variable *member, const Dwarf_Die *structure, const char *name)
{
	*member = (struct variable) { .type = *structure };
	if (!enter_member(member, name, 0))
		return fail("there is no member called %s", name);
	describe(member);
	return 0;
}

static double half_to_double(__u16 half)
{
	int exponent = half >> 10 & 0x1f, fraction = half & 0x3ff;
	double size = exponent ? ldexp(0x400 + fraction, exponent - 25) : ldexp(fraction, -24);

	if (exponent == 0x1f)
		size = fraction ? NAN : INFINITY;
	return half & 0x8000 ? -size : size;
}

/* Return: the lowest bits of @word that the variable has, as its integer type takes them. */
static long double integer_of(const struct variable *variable, __u64 word)
{
	unsigned int unused = 64 - variable->bits;

	if (variable->encoding == SIGNED)
		return (__s64)(word << unused) >> unused;
	return word << unused >> unused;
}

long double variable_value(const struct variable *variable, __u64 word)
{
	size_t skipped = variable->address % variable_word_size(variable);
	union {
		__u64 word;
		double wide;
		float single;
	} value = { word >> (8 * skipped + variable->first_bit) };

	if (variable->encoding != FLOATING)
		return integer_of(variable, value.word);
	if (variable->bits == 16)
		return half_to_double(value.word);
	return variable->bits == 32 ? value.single : value.wide;
}

static const char *enumerator_of(const struct variable *variable, long double value)
{
	Dwarf_Die type = variable->type, enumerator;
	Dwarf_Word word;

	if (!type.addr || dwarf_tag(&type) != DW_TAG_enumeration_type ||
	    dwarf_child(&type, &enumerator))
		return NULL;
	do {
		if (read_number(&word, &enumerator, DW_AT_const_value) &&
		    (variable->encoding == SIGNED ? (long double)(__s64)word : word) == value)
			return dwarf_diename(&enumerator);
	} while (!dwarf_siblingof(&enumerator, &enumerator));
	return NULL;
}

char *variable_format(const struct variable *variable, long double value)
{
	const char *name = enumerator_of(variable, value);

	if (name)
		return printable(name);
	if (variable->encoding == BOOLEAN)
		return text_of("%s", value ? "true" : "false");
	if (variable->encoding == POINTER)
		return text_of("%#llx", (__u64)value);
	if (variable->encoding == FLOATING)
		return text_of("%.*Lg", variable->bits == 64 ? DBL_DIG : FLT_DIG + 1, value);
	return text_of("%.0Lf", value);
}
