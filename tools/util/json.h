/* SPDX-License-Identifier: GPL-2.0 */
/* Writing JSON as it is made, so that a large document needs no memory. */
#ifndef TOOLS_UTIL_JSON_H
#define TOOLS_UTIL_JSON_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>

struct json {
	FILE *to;

	/* private: */
	unsigned int depth;
	bool needs_comma;
};

/* Each of these adds one value. Its @key is NULL in an array, and for the outermost value. */

/* @bracket is '{' or '['. */
void json_open(struct json *json, const char *key, char bracket);
/* Controls and bad UTF-8 become the text \xNN, as on a terminal. NULL gives null. */
void json_string(struct json *json, const char *key, const char *text);
/* A value that is not finite gives null. */
void json_number(struct json *json, const char *key, double value, int decimals);
void json_integer(struct json *json, const char *key, __u64 value);
void json_bool(struct json *json, const char *key, bool value);
/* For a value that is JSON already. */
void json_literal(struct json *json, const char *key, const char *literal);

/* @bracket is '}' or ']'. The outermost one ends the line. */
void json_close(struct json *json, char bracket);

/* Return: the text as json_string() writes it. The caller frees it. */
char *json_quoted(const char *text);

#endif
