/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 32-bit firmware: one Arm and two Thumb functions, with 70, 20 and 10% of the
 * instructions. Each runs as a task, which both a pointer and CONTEXTIDR name.
 */
#define TURNS_PER_PERCENT 373

	.syntax	unified
	.arch	armv7-a

.macro	function name
	.global	\name
	.type	\name, %function
\name:
.endm

.macro	run_task block, code
	ldr	r0, =\block
	str	r0, [r4]
	mcr	p15, 0, r0, c13, c0, 1
	blx	\code
.endm

	.thumb
function thumb_start
	blx	_start
	.size	thumb_start, . - thumb_start

	.arm
	.balign	4
function _start
	ldr	r4, =current_task
	ldr	r5, =first
	ldr	r6, =second
	ldr	r7, =third
1:	run_task first_task, r5
	run_task second_task, r6
	run_task third_task, r7
	b	1b
	.size	_start, . - _start

function first
	ldr	r0, =70 * TURNS_PER_PERCENT
1:	subs	r0, #1
	bne	1b
	bx	lr
	.size	first, . - first
	.ltorg

	.thumb
function second
	movw	r0, #20 * TURNS_PER_PERCENT
1:	subs	r0, #1
	bne	1b
	bx	lr
	.size	second, . - second

// Five instructions a turn, of which one fails its condition.
function third
	movw	r0, #4 * TURNS_PER_PERCENT
1:	subs.w	r0, #1
	ite	eq
	moveq	r1, #0
	movne	r1, #1
	bne	1b
	bx	lr
	.size	third, . - third

	.data
	.balign	4
current_task:
	.word	0
// A block has a word of its own, and then a pointer to its name.
first_task:
	.word	-1, 1f
second_task:
	.word	-1, 2f
third_task:
	.word	-1, 3f
1:	.asciz	"arm"
2:	.asciz	"thumb"
3:	.asciz	"conditional"
