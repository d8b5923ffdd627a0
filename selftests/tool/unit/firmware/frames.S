/* SPDX-License-Identifier: GPL-2.0 */
/* Frames of the kinds that GCC does not make. A word at each AT() gives a test its address. */

#define FUNCTION(name) .global name; .type name, %function; name:
#define END(name) .size name, . - name
#define AT(name) .pushsection .data; .global name; name: .quad 9f; .popsection; 9:

	.cfi_sections .debug_frame

	/* The linker discards this, and leaves its description at address 0. */
	.section .text.unused, "ax"
FUNCTION(unused)
	.cfi_startproc
	.cfi_def_cfa_offset 64
	.cfi_offset x30, -8
	.space	0x400
	.cfi_endproc
END(unused)

	.text
FUNCTION(_start)
	bl	like_old_clang
AT(from_start)
	bl	with_record
AT(from_start_too)
	bl	hides_x30
	bl	routine
	bl	handler
1:	b	1b
END(_start)

	/* It describes the frame only once the prologue is over, and the epilogue not at all. */
FUNCTION(like_old_clang)
	.cfi_startproc
	sub	sp, sp, #48
AT(clang_prologue)
	stp	x29, x30, [sp, #32]
	add	x29, sp, #32
	.cfi_def_cfa x29, 16
	.cfi_offset x30, -8
	.cfi_offset x29, -16
	bl	leaf
AT(from_clang)
	ldp	x29, x30, [sp, #32]
AT(clang_epilogue)
	add	sp, sp, #48
	ret
	.cfi_endproc
END(like_old_clang)

FUNCTION(leaf)
AT(in_leaf)
	ret
END(leaf)

FUNCTION(with_record)
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	sub	sp, sp, x0
	br	x1
AT(in_case)
	blr	x2
AT(from_record)
	mov	sp, x29
	ldp	x29, x30, [sp], #16
	ret
END(with_record)

FUNCTION(hides_x30)
	mov	x19, x30
	bl	leaf
AT(after_hiding)
	ret	x19
END(hides_x30)

FUNCTION(routine)
	str	x30, [sp, #-16]!
	blr	x0
END(routine)
	/* Not a function, although it looks like a leaf. */
	.global	inner_label
inner_label:
AT(at_label)
	ret	x1

FUNCTION(vector)
AT(in_vector)
	b	handler
END(vector)

FUNCTION(handler)
	stp	x29, x30, [sp, #-16]!
	bl	leaf
AT(from_handler)
	ldp	x29, x30, [sp], #16
	eret
END(handler)
