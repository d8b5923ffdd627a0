/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share in reading their options. Each of these exits on bad usage. */
#ifndef TOOLS_CMD_OPTIONS_H
#define TOOLS_CMD_OPTIONS_H

#include <getopt.h>
#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>

/* The values of options that have no short form start here. */
#define LONG_ONLY	(UCHAR_MAX + 1)
#define MAX_OPTION	(LONG_ONLY + 64)

struct option_reader {
	/* An option whose value is a letter has that as its short form. */
	const struct option *names;
	/* The options whose repeats add up, ending in 0. Others may give a value only once. */
	const int *repeatable;
	/* For --help and for unknown options. */
	const char *usage;
	/* Whether to return '?' for an unknown option, in place of refusing it. */
	bool passes_unknown;

	/* private: */
	bool seen[MAX_OPTION];
};

/* As getopt_long(), but the options end at the first word that is none. */
int next_option(struct option_reader *reader, int argc, char **argv);
const struct option *find_option(const struct option *names, int value);

/* Each returns the value that an option's text stands for. */
unsigned int number_option(const char *name, const char *text);
unsigned int positive_option(const char *name, const char *text);
const char *separator_option(const char *text);
/* In ns. */
__u64 time_option(const char *name, const char *text);

#endif
