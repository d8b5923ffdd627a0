/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_CMD_PASSES_OPTIONS_H
#define TOOLS_CMD_PASSES_OPTIONS_H

#include "profile/choice.h"

struct passes_options {
	const char *input;
	enum choice_form form;
	/* NULL if none of the three forms was given. The caller frees it. */
	char *names;
	/* Each is 0 unless it was given. */
	__u64 max_ns, period_ns, max_late_ns;
	bool json;
};

/* Exits on bad usage. */
void passes_options_parse(struct passes_options *options, int argc, char **argv);

#endif
