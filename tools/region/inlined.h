/* SPDX-License-Identifier: GPL-2.0 */
/* The copies of a function that the compiler has inlined, as DWARF describes them. */
#ifndef TOOLS_REGION_INLINED_H
#define TOOLS_REGION_INLINED_H

#include "region/program.h"

struct inlined_copy {
	/* Where calls begin: several places if a loop was unrolled, and none if it is unknown. */
	__u64 *starts;
	size_t start_count;
	/* Its code, among which its caller's may be mixed. */
	struct extent *pieces;
	size_t piece_count;
	/* The first instruction of the function that it was inlined into, and the name of that. */
	__u64 host;
	const char *host_name;
};

struct inlined_copies {
	struct inlined_copy *at;
	size_t count;
};

/* Those of the function whose own code is at @address. Copies within itself are left out. */
struct inlined_copies inlined_find(const struct program *program, __u64 address);
/* For a function that has no code of its own. Fails if the name fits several. */
int inlined_find_by_name(struct inlined_copies *copies, const struct program *program,
			 const char *name);
void inlined_free(struct inlined_copies *copies);

#endif
