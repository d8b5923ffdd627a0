/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the features of a perf.data file: the facts that follow its records. */
#ifndef TOOLS_DATA_FEATURES_H
#define TOOLS_DATA_FEATURES_H

#include <stdio.h>

#include "data/file.h"

struct features {
	/* The feature in hand is written here. */
	FILE *to;

	/* private: */
	struct data_file *file;
	char *bytes;
	size_t size;
};

/* The file must have no features yet, and its header must give the size of its data. */
void features_start(struct features *features, struct data_file *file);
void features_put_number(struct features *features, __u32 number);
void features_put_string(struct features *features, const char *text);
/* One entry of FEATURE_EVENT_DESC, which starts with their count and PERF_ATTR_SIZE_VER7. */
void features_put_event(struct features *features, const struct sample_event *event, __u64 id);
/* FEATURE_COMPRESSED, for records of which none gives more than @most_unpacked bytes. */
void features_put_compression(struct features *features, size_t most_unpacked);
/* Ends the feature in hand. They must come in the order of their bits. */
void features_end(struct features *features, int bit);
/* The header is written last, so until then the file merely has no features. */
int features_write(struct features *features);

#endif
