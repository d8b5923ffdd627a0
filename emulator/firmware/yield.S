/* SPDX-License-Identifier: GPL-2.0 */
/* Two tasks at EL3, with shares of 70 and 30%, that yield to each other by SMC. */

#define TURNS_PER_PERCENT	373
#define SYNCHRONOUS_VECTOR	0x200

.macro	task name, share
	.type	\name, %function
\name:	mov	x0, #\share * TURNS_PER_PERCENT
1:	subs	x0, x0, #1
	b.ne	1b
	smc	#0
	b	\name
	.size	\name, . - \name
.endm

	.text
	.global	main
	.type	main, %function
main:
	adr	x0, task_vectors
	msr	vbar_el3, x0
	isb
	adr	x19, second_task
	b	first_task
	.size	main, . - main

	task	first_task, 70
	task	second_task, 30

	.balign	0x800
task_vectors:
	.skip	SYNCHRONOUS_VECTOR

	// x19 holds the address at which the other task goes on.
	.type	switch_tasks, %function
switch_tasks:
	mrs	x0, elr_el3
	msr	elr_el3, x19
	mov	x19, x0
	eret
	.size	switch_tasks, . - switch_tasks
