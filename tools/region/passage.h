/* SPDX-License-Identifier: GPL-2.0 */
/* Where one call of an inlined copy ends. DWARF gives only its pieces, in no order of execution. */
#ifndef TOOLS_REGION_PASSAGE_H
#define TOOLS_REGION_PASSAGE_H

#include "region/body.h"
#include "region/inlined.h"

struct addresses {
	__u64 *at;
	size_t count;
};

struct passage {
	__u64 start;
	/* The instructions from there to an end, with any of the caller's that lie among them. */
	struct addresses inside;
	/* The first instructions after it, and its own branches back to @start. */
	struct addresses ends, loops;
	/* The return addresses of its calls. */
	struct addresses calls;
	/* The host's other ways to an end, which it may take once an exception has left a call. */
	struct addresses skips;
	/* Whether each call begins at @start and reaches an end, and probes can go on those. */
	bool is_known;
};

/* @host is the body of the function that has the @copy. */
struct passage passage_find(const struct program *program, const struct body *host,
			    const struct inlined_copy *copy, __u64 start);
/* Whether a probe of @other lies within @passage, where it would start or end the wrong call. */
bool passage_is_crossed(const struct passage *passage, const struct passage *other);
bool passage_has(const struct passage *passage, __u64 address);
void passage_free(struct passage *passage);

#endif
