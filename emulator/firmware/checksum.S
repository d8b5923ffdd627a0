/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware that notices any change to its state. In each round, every general register, the
 * flags, a vector and the system registers that a debugger could spoil feed one checksum.
 * X30 counts the turns, and is stored at the top of the stack right after each step.
 */
#include "checksum.h"

#define TURNS 20

.macro	for_each_mixed op
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, \
		22, 23, 24, 25, 26, 29
	\op	\n
	.endr
.endm

.macro	seed n
	ldr	x\n, =0x9e3779b97f4a7c15 + \n
.endm

.macro	mix n
	adcs	x\n, x\n, x27
	eor	x27, x\n, x27, ror #7
.endm

	.text
	.global	main
	.type	main, %function
main:
	mov	x0, #CHECKSUM_STACK_WORDS
1:	sub	x1, x0, #1
	subs	x0, x0, #2
	stp	x0, x1, [sp, #-16]!
	b.ne	1b
	ldr	x0, =0xff00000012345b80
	msr	par_el1, x0
	ldr	x0, =GICD_BASE
	mov	w1, #1 << DOORBELL_SGI
	str	w1, [x0, #GICD_ISENABLER]
	msr	daifclr, #2
	mov	x30, #0

round:
	for_each_mixed seed
	mrs	x27, par_el1
	fmov	d0, x27
	subs	x28, xzr, xzr
	mov	x28, #TURNS
2:	for_each_mixed mix
	add	x30, x30, #1
	str	x30, [sp]
	sub	x28, x28, #1
	cbnz	x28, 2b
	fmov	x0, d0
	mov	x1, sp
	mrs	x2, daif
	mrs	x3, currentel
	.irp	n, 0, 1, 2, 3
	mix	\n
	.endr

	ldr	x0, =CHECKSUM_MAILBOX
	ldp	x1, x2, [x0, #CHECKSUM_ROUNDS]
	cmp	x1, #0
	csel	x2, x27, x2, eq
	add	x1, x1, #1
	stp	x1, x2, [x0, #CHECKSUM_ROUNDS]
	mov	x3, #TURNS
	mul	x3, x3, x1
	ldr	x1, [x0, #CHECKSUM_WRONG]
	cmp	x2, x27
	ccmp	x3, x30, #0, eq
	cinc	x1, x1, ne
	str	x1, [x0, #CHECKSUM_WRONG]
	ldr	x1, [x0, #CHECKSUM_WILD_SP]
	cbz	x1, round

	msr	daifset, #2
	mov	sp, x1
3:	b	3b
	.ltorg
	.size	main, . - main

	.global	irq_entry
	.type	irq_entry, %function
irq_entry:
	stp	x0, x1, [sp, #-16]!
	ldr	x0, =GICC_BASE
	ldr	w1, [x0, #GICC_IAR]
	str	w1, [x0, #GICC_EOIR]
	ldr	x0, =CHECKSUM_MAILBOX
	ldr	x1, [x0, #CHECKSUM_DOORBELLS]
	add	x1, x1, #1
	str	x1, [x0, #CHECKSUM_DOORBELLS]
	ldp	x0, x1, [sp], #16
	eret
	.ltorg
	.size	irq_entry, . - irq_entry
