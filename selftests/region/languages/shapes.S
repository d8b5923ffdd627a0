/* SPDX-License-Identifier: GPL-2.0 */
/* For calls.c: what no compiler can be relied on to produce. */

#define FUNCTION(name)	.global name; .type name, %function; .balign 16; name:
#define END(name)	.size name, . - name

	.text
	.global untyped, generated_start, generated_end

	/* As Go names a function. */
	.set	"example.org/calc.Add", untyped

#ifdef __aarch64__

untyped:
	stp	x29, x30, [sp, #-16]!
	bl	tick
	ldp	x29, x30, [sp], #16
	ret

/* Its constant looks like two returns. */
FUNCTION(has_data)
	mov	x0, #0
	ldr	x0, 1f
	ret
	.balign 8
1:	.quad	0xd65f03c0d65f03c0
END(has_data)

/* For n turns of the loop, this has 2n + 1 instructions. */
FUNCTION(loops_at_entry)
	subs	x0, x0, #1
	b.ne	loops_at_entry
	ret
END(loops_at_entry)

/* 7 instructions, and those of the loop. The kernel simulates all but one that it probes. */
FUNCTION(counted)
	adrp	x1, counted
	stp	x29, x30, [sp, #-16]!
	bl	loops_at_entry
	ldp	x29, x30, [sp], #16
	b	counted_tail
END(counted)

FUNCTION(counted_tail)
	mov	x0, #0
	ret
END(counted_tail)

FUNCTION(before_an_atomic)
	stp	x19, x30, [sp, #-32]!
	add	x19, sp, #16
	blr	x0
1:	ldxr	x1, [x19]
	.global in_an_atomic
in_an_atomic:
	add	x1, x1, #1
	stxr	w2, x1, [x19]
	cbnz	w2, 1b
	ldp	x19, x30, [sp], #32
	ret
END(before_an_atomic)

generated_start:
	stp	x29, x30, [sp, #-16]!
	blr	x0
	ldp	x29, x30, [sp], #16
	ret
generated_end:

#else

untyped:
	push	%rax
	call	tick
	pop	%rdx
	ret

/* Its constant looks like eight returns, and its first instruction has seven bytes. */
FUNCTION(has_data)
	mov	1f(%rip), %rax
	ret
1:	.quad	0xc3c3c3c3c3c3c3c3
END(has_data)

FUNCTION(loops_at_entry)
	dec	%rdi
	jnz	loops_at_entry
	ret
END(loops_at_entry)

FUNCTION(counted)
	call	loops_at_entry
	jmp	counted_tail
END(counted)

FUNCTION(counted_tail)
	xor	%eax, %eax
	ret
END(counted_tail)

FUNCTION(before_an_atomic)
	push	%rax
	call	*%rdi
	lock incq (%rsp)
	pop	%rdx
	ret
END(before_an_atomic)

generated_start:
	push	%rax
	call	*%rdi
	pop	%rdx
	ret
generated_end:

#endif

	.section .note.GNU-stack, "", %progbits
