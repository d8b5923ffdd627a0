/* SPDX-License-Identifier: GPL-2.0 */
/* From an expression such as "motor.phase[2]" to a place in the firmware's memory. */
#ifndef TOOLS_FIRMWARE_VARIABLE_H
#define TOOLS_FIRMWARE_VARIABLE_H

#include "firmware/catalogue.h"

enum encoding { NOT_A_NUMBER, UNSIGNED, SIGNED, BOOLEAN, POINTER, FLOATING };

struct variable {
	const struct image *image;
	/* At run time. A bit-field has the bytes that it touches. */
	__u64 address, size;
	/* Of the value, counting from the lowest bit of the byte at @address. */
	unsigned int first_bit, bits;
	enum encoding encoding;
	/* Its .addr is NULL if only the symbol table knows the variable. */
	Dwarf_Die type;
	/* How many elements "[*]" stood for: 0 if there was no array. */
	size_t cpus;
};

/* What a user may name: a number that one access can read. */
int variable_find(struct variable *variable, const struct catalogue *catalogue, const char *text);
/*
 * The same for an RTOS's own. "[*]" picks the element @cpu of an array, and does nothing to
 * any other type. A plain name needs no DWARF, because its symbol gives the size.
 */
int variable_find_for_cpu(struct variable *variable, const struct catalogue *catalogue,
			  const char *text, size_t cpu);
/* Finds a member of any type. Its address is then its offset in the @structure. */
int variable_member(struct variable *member, const Dwarf_Die *structure, const char *name);

/* Return: the size of the smallest aligned word that holds the variable. */
size_t variable_word_size(const struct variable *variable);
/* Return: the variable's value, given that word. A long double holds any 64-bit number. */
long double variable_value(const struct variable *variable, __u64 word);
/* Return: the value as the source code would have it, which the caller frees. */
char *variable_format(const struct variable *variable, long double value);

#endif
