/* SPDX-License-Identifier: GPL-2.0 */
/* The probes of probe.h, for assembly. */

.macro probe_on line, file, name
#ifdef AARCH32
9:	movw	r9, #\line
	.pushsection .probes
	.word	9b, 0, 0, 0
#else
9:	mov	x9, #\line
	.pushsection .probes
	.xword	9b, 0
#endif
	.asciz	"\file:\line \name"
	.balign	128, 0
	.popsection
.endm

#define probe probe_on __LINE__, __FILE_NAME__,
