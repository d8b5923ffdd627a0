/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Start-up at EL1, EL2 or EL3, wherever the image is linked. Like most
 * bare-metal code, it leaves the OS Lock set and the PMU alone.
 */
#include "firmware.h"

#define NORMAL_BLOCK	0x701
#define DEVICE_BLOCK	(0x405 | 3 << 53)
#define TABLE		0x3
/* Attribute 0 is write-back memory, and 1 is Device. */
#define MAIR		0x00ff
/* 32-bit address spaces of 4 KiB pages. At EL1, both halves use one table. */
#define TCR_EL1		0x80200020
#define TCR_EL23	0x80800020
#define SCTLR_ON	0x30c51835

.macro	set_up_level el, tcr
	ldr	x0, =\tcr
	msr	tcr_\el, x0
	mov	x0, #MAIR
	msr	mair_\el, x0
	adr	x1, level1_table
	msr	ttbr0_\el, x1
	ldr	x0, =vectors
	msr	vbar_\el, x0
	ldr	x0, =SCTLR_ON
	isb
	msr	sctlr_\el, x0
.endm

	.section .text.start, "ax"
	.global	_start
	.type	_start, %function
_start:
	mrs	x0, CurrentEL
	cmp	x0, #2 << 2
	b.eq	2f
	b.hi	3f
	mov	x0, #3 << 20		// no floating-point traps
	msr	cpacr_el1, x0
	set_up_level el1, TCR_EL1
	msr	ttbr1_el1, x1
	b	4f
2:	mov	x0, #1 << 4		// take IRQs here
	msr	hcr_el2, x0
	set_up_level el2, TCR_EL23
	b	4f
3:	mov	x0, #1 << 10 | 1 << 1	// AArch64 below, and take IRQs here
	msr	scr_el3, x0
	set_up_level el3, TCR_EL23
4:	isb

	// The GIC outlives a reset of the core, with whatever was in progress.
	ldr	x0, =GICD_BASE
	mov	w1, #-1
	str	w1, [x0, #GICD_ICACTIVER]
	mov	w1, #1 << TIMER_PPI
	str	w1, [x0, #GICD_ICENABLER]
	ldr	x0, =GICC_BASE
	// EL3 sees the priorities of a Non-secure image apart from its own.
.irp	offset, 0, 4, 8, 12
	str	wzr, [x0, #GICC_APR + \offset]
	str	wzr, [x0, #GICC_NSAPR + \offset]
.endr
	mov	w1, #0xff
	str	w1, [x0, #GICC_PMR]
	mov	w1, #7			// both groups, from either security state
	str	w1, [x0, #GICC_CTLR]

	ldr	x0, =bss_start
	ldr	x1, =bss_end
5:	stp	xzr, xzr, [x0], #16
	cmp	x0, x1
	b.lo	5b
	mov	sp, x1
	ldr	x0, =main
	br	x0
	.ltorg
	.size	_start, . - _start

	.type	unexpected_exception, %function
	.weak	irq_entry, svc_entry
irq_entry:
svc_entry:
unexpected_exception:
	b	unexpected_exception
	.size	unexpected_exception, . - unexpected_exception

.macro	vector target
	.balign	0x80
	b	\target
.endm

	.balign	0x800
	.type	vectors, %function
vectors:
	.rept	5
	vector	unexpected_exception
	.endr
	vector	irq_entry
	vector	unexpected_exception
	vector	unexpected_exception
	vector	svc_entry
	.rept	7
	vector	unexpected_exception
	.endr
	.size	vectors, . - vectors

	.balign	0x1000
level1_table:
	.quad	FIRMWARE_BASE + level2_table - _start + TABLE
	.quad	0x40000000 + NORMAL_BLOCK
	.quad	0
	.quad	0xc0000000 + DEVICE_BLOCK

	// The image again, at the bottom of an address space.
	.balign	0x1000
level2_table:
	.quad	FIRMWARE_BASE + NORMAL_BLOCK
	.balign	0x1000, 0
