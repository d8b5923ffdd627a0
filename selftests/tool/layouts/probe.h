/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe is an instruction that knows the truth about itself. It moves its own line number
 * into a register, and the section .probes gets its address, function and line.
 */
#ifndef SELFTESTS_TOOL_LAYOUTS_PROBE_H
#define SELFTESTS_TOOL_LAYOUTS_PROBE_H

#define PROBE_SIZE 128

struct probe {
	/* Where it was linked, and how far from there it is sampled. */
	unsigned long long address, moved;
	/* FILE:LINE NAME, or -:LINE NAME if perf must show no line. */
	char truth[PROBE_SIZE - 16];
};

#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

#define PROBE_AS(file, name, moved) ({					\
	asm volatile("9: mov x9, #" TEXT(__LINE__) "\n"				\
		     ".pushsection .probes\n"					\
		     ".xword 9b, " TEXT(moved) "\n"				\
		     ".asciz \"" file ":" TEXT(__LINE__) " " name "\"\n"	\
		     ".balign " TEXT(PROBE_SIZE) ", 0\n"			\
		     ".popsection" : : : "x9");				\
})
#define PROBE(name) PROBE_AS(__FILE_NAME__, name, 0)

#endif
