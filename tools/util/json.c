// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

char *json_quoted(const char *text)
{
	__autofree char *safe = printable(text);
	char *quoted = checked(calloc(2 * strlen(safe) + sizeof("\"\""), 1)), *end = quoted;

	*end++ = '"';
	for (const char *next = safe; *next; next++) {
		if (*next == '"' || *next == '\\')
			*end++ = '\\';
		*end++ = *next;
	}
	*end = '"';
	return quoted;
}

static void put_quoted(FILE *to, const char *text)
{
	__autofree char *quoted = json_quoted(text);

	fputs_unlocked(quoted, to);
}

static void start_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		fputs_unlocked(", ", json->to);
	if (key) {
		put_quoted(json->to, key);
		fputs_unlocked(": ", json->to);
	}
	json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putc_unlocked(bracket, json->to);
	json->needs_comma = false;
	json->depth++;
}

void json_close(struct json *json, char bracket)
{
	putc_unlocked(bracket, json->to);
	json->needs_comma = --json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->to);
}

void json_literal(struct json *json, const char *key, const char *literal)
{
	start_value(json, key);
	fputs_unlocked(literal, json->to);
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_literal(json, key, text ? "" : "null");
	if (text)
		put_quoted(json->to, text);
}

void json_number(struct json *json, const char *key, double value, int decimals)
{
	json_literal(json, key, isfinite(value) ? "" : "null");
	if (isfinite(value))
		fprintf(json->to, "%.*f", decimals, value);
}

void json_integer(struct json *json, const char *key, __u64 value)
{
	start_value(json, key);
	fprintf(json->to, "%llu", value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_literal(json, key, value ? "true" : "false");
}
