// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/messages.h"
#include "cmd/options.h"
#include "util/duration.h"
#include "util/text.h"

/* "+:", up to three characters for each letter, and a null. */
#define MAX_LETTERS (2 + 3 * 2 * 26 + 1)

const struct option *find_option(const struct option *names, int value)
{
	while (names->name && names->val != value)
		names++;
	return names->name ? names : NULL;
}

static void list_letters(const struct option *names, char *letters)
{
	letters = stpcpy(letters, "+:");
	for (; names->name; names++)
		if (names->val < LONG_ONLY)
			letters += sprintf(letters, "%c%.*s", names->val, names->has_arg, "::");
}

static void refuse_repeat(struct option_reader *reader, const struct option *option)
{
	for (const int *adds = reader->repeatable; adds && *adds; adds++)
		if (*adds == option->val)
			return;

	if (reader->seen[option->val] && option->val < LONG_ONLY)
		errx(EXIT_USAGE, "-%c (--%s) may be given only once", option->val, option->name);
	if (reader->seen[option->val])
		errx(EXIT_USAGE, "--%s may be given only once", option->name);
	reader->seen[option->val] = true;
}

int next_option(struct option_reader *reader, int argc, char **argv)
{
	char letters[MAX_LETTERS];
	const struct option *option;
	int value;

	list_letters(reader->names, letters);
	value = getopt_long(argc, argv, letters, reader->names, NULL);
	if (value == 'h') {
		fputs(reader->usage, stdout);
		exit(0);
	}
	if (value == ':')
		errx(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
	if (value == '?' && optopt && find_option(reader->names, optopt))
		errx(EXIT_USAGE, "--%s takes no value", find_option(reader->names, optopt)->name);
	if (value == '?' && !reader->passes_unknown)
		errx(EXIT_USAGE, "%s is an unknown or ambiguous option\n%s",
		     optopt ? text_of("-%c", optopt) : argv[optind - 1], reader->usage);

	option = find_option(reader->names, value);
	if (option && option->has_arg)
		refuse_repeat(reader, option);
	return value;
}

unsigned int number_option(const char *name, const char *text)
{
	return or_exit(parse_number(name, text));
}

unsigned int positive_option(const char *name, const char *text)
{
	unsigned int value = number_option(name, text);

	if (!value)
		errx(EXIT_USAGE, "%s must be at least 1", name);
	return value;
}

/* As in perf, \t is a tab. */
const char *separator_option(const char *text)
{
	return strcmp(text, "\\t") ? text : "\t";
}

__u64 time_option(const char *name, const char *text)
{
	__u64 ns;

	or_exit(duration_parse(&ns, name, text));
	return ns;
}
