/* SPDX-License-Identifier: GPL-2.0 */
/* Xen starts only an image with the header of Linux's arm64 boot protocol. */

#define FLAG_PLACE_ANYWHERE 8

	.section .text.start, "ax"
	.global	_start
	.type	_start, %function
_start:
	b	1f
	.org	8
	.quad	0			/* the offset from the start of RAM */
	.quad	image_size
	.quad	FLAG_PLACE_ANYWHERE
	.org	56
	.ascii	"ARMd"
	.org	64
1:	ldr	x0, =stack_top
	mov	sp, x0
	b	main
	.ltorg
	.size	_start, . - _start
