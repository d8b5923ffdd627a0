/* SPDX-License-Identifier: GPL-2.0 */
/* Assembly as firmware has it, with types and sizes only here and there. */
#include "probe.inc"

	.section .vectors, "ax"
	.global	vectors
vectors: nop
	probe	"vectors"
	b	_start
local_label:
	probe	"local_label"

	.section .unused, "ax"
unused:	.rept	64
	nop
	.endr

	.text
	.global	_start
	.type	_start, %function
_start:	probe	"_start"

	.type	sized, %function
sized:	nop
again:	probe	"sized"
	b	again
	.size	sized, . - sized

	.type	outer, %function
	.type	inner, %function
outer:	probe	"outer"
inner:	probe	"inner"
	.size	inner, . - inner
	probe	"outer"
	.size	outer, . - outer
	probe	"[unknown]"

	.type	table, %object
	.word	0
table:	probe	"table"
	.size	table, . - table

/* armlink's name for a function that wraps main(). */
"$Sub$$main":
	probe	"$Sub$$main"
	bl	in_data

	.data
in_data: ret
