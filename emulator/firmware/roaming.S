/* SPDX-License-Identifier: GPL-2.0 */
/* A loop through 16 pages, so that a sample is seldom in the same page as the one before. */

	.text
	.globl	main
	.type	main, %function
main:
	.rept	16
	mov	x0, #17
1:	subs	x0, x0, #1
	b.ne	1b
	b	2f
	.balign	4096
2:
	.endr
	b	main
	.size	main, . - main
