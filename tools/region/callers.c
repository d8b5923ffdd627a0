// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "region/callers.h"
#include "util/alloc.h"
#include "util/sorted.h"

#define CALL		0xe8
#define JUMP		0xe9
#define BRANCH_SIZE	5
/* As DWARF numbers them. */
#define RBP		6
#define RSP		7

struct edge {
	__u64 target, next;
	bool is_call, is_taken;
};

struct graph {
	struct edge *edges;
	size_t count;
};

/* Disassembly would take too long. A false find does no harm, as no call returns there. */
static void add_edges(struct graph *graph, const struct program *program,
		      const struct elf_section *section)
{
	const __u8 *code = (const __u8 *)program->file.bytes + section->header.sh_offset;
	__s32 distance;

	for (size_t at = 0; at + BRANCH_SIZE <= section->header.sh_size; at++) {
		__u64 next = section->header.sh_addr + at + BRANCH_SIZE;

		if (code[at] != CALL && code[at] != JUMP)
			continue;
		memcpy(&distance, code + at + 1, sizeof(distance));
		if (!program_starts_extent(program, next + distance))
			continue;
		graph->edges = grow_array(graph->edges, graph->count, sizeof(*graph->edges));
		graph->edges[graph->count++] = (struct edge) {
			.target = next + distance, .next = next, .is_call = code[at] == CALL,
		};
	}
}

static bool find_frame(struct caller *caller, Dwarf_CFI *rules, __u64 address)
{
	__autofree Dwarf_Frame *frame = NULL;
	Dwarf_Op *rule;
	size_t length;

	if (dwarf_cfi_addrframe(rules, address, &frame) ||
	    dwarf_frame_cfa(frame, &rule, &length) || length != 1 || rule->atom != DW_OP_bregx)
		return false;
	caller->frame = rule->number == RSP ? rule->number2 : 0;
	return caller->frame || (rule->number == RBP && rule->number2 == 2 * sizeof(__u64));
}

size_t callers_find(struct caller *callers, size_t room, const struct program *program,
		    __u64 function, const __u64 *copy_starts, size_t copy_count)
{
	__autofree __u64 *called = checked(calloc(room + 1, sizeof(*called)));
	Dwarf_CFI *rules = dwarf_getcfi_elf(program->file.elf);
	size_t count = 0, called_count = 0;
	struct graph graph = {};

	for (struct elf_section section = {}; rules && elf_file_next(&program->file, &section);)
		if (section.header.sh_flags & SHF_EXECINSTR &&
		    section.header.sh_type == SHT_PROGBITS)
			add_edges(&graph, program, &section);
	if (graph.count)
		qsort(graph.edges, graph.count, sizeof(*graph.edges), compare_u64);

	called[called_count++] = function;
	for (size_t i = 0; rules && i < copy_count && called_count <= room; i++) {
		called[called_count++] = program_extent_at(program, copy_starts[i]).start;
		callers[count].return_address = copy_starts[i];
		count += find_frame(&callers[count], rules, copy_starts[i]);
	}
	for (size_t i = 0; i < called_count; i++) {
		size_t end = count_keys_up_to(graph.edges, graph.count, sizeof(*graph.edges),
					      offsetof(struct edge, target), called[i]);

		while (end-- && graph.edges[end].target == called[i] &&
		       !graph.edges[end].is_taken && called_count <= room) {
			struct edge *edge = &graph.edges[end];

			edge->is_taken = true;
			called[called_count++] = program_extent_at(program, edge->next - 1).start;
			callers[count].return_address = edge->next;
			if (edge->is_call)
				count += find_frame(&callers[count], rules, edge->next - 1);
		}
	}
	free(graph.edges);
	dwarf_cfi_end(rules);
	return count;
}
