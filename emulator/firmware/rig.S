/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware that does exactly what a test asks. rig.h counts its instructions. */
#include "rig.h"

#define SPSR_EL0	0x3c0
#define SPSR_EL1	0x3c5
#define SCR_AARCH64	0x400
#define HCR_AARCH64	0x80000000
#define PSCI_CPU_OFF	0x84000002

.macro	routine number
	.pushsection .rodata
	.org	routines + 8 * \number
	.quad	routine_\number
	.popsection
routine_\number:
.endm

.macro	writer number, register
	routine	\number
	msr	\register, x0
	isb
	ret
.endm

.macro	reader number, register
	routine	\number
	mrs	x0, \register
	ret
.endm

	.section .rodata
	.balign	8
routines:

	.text
	.global	main
	.type	main, %function
main:
	ldr	x19, =RIG_ROUTINE
	ldr	x20, =GICC_BASE
	ldr	x21, =routines
	sub	x22, sp, #64
	b	done
sleep:	wfi
	ldr	w1, [x20, #GICC_IAR]
	str	w1, [x20, #GICC_EOIR]
	ldp	x1, x0, [x19]
	ldr	x1, [x21, x1, lsl #3]
	blr	x1
	str	x0, [x19, #8]
done:	stlr	xzr, [x19]
	b	sleep

	// A doorbell left over from before a reset finds no routine.
	routine	0
	ret

	routine	RIG_LOOP
	mov	x23, x30
1:	ldr	x1, [x22]
	ldrsw	x1, [x22, #8]
	ldp	x1, x2, [x22]
	ld1	{v0.16b}, [x22]
	prfm	pldl1keep, [x22]
	strb	w1, [x22]
	stp	x1, x2, [x22]
	str	q0, [x22]
	cbz	x22, 1b			// never taken
	bl	leaf
	nop
	add	x1, x1, x2
	subs	x0, x0, #1
	b.ne	1b
	mov	x30, x23
	ret
leaf:	ret

	routine	RIG_USER_SPIN
	adr	x1, 1f
enter_el0:
	msr	elr_el1, x1
	mov	x1, #SPSR_EL0
	msr	spsr_el1, x1
	eret
1:	subs	x0, x0, #1
	b.ne	1b
	svc	#0

	routine	RIG_FAULTING_LOAD
	adr	x1, 1f
	b	enter_el0
1:	ldr	x0, [x19]

	.global	svc_entry
svc_entry:
	ret

	routine	RIG_DROP_TO_EL1
	mov	x1, #SCR_AARCH64
	msr	scr_el3, x1
	adr	x1, _start
	msr	elr_el3, x1
	mov	x1, #SPSR_EL1
	msr	spsr_el3, x1
	eret

	writer	RIG_WRITE_MDCR_EL2, mdcr_el2
	writer	RIG_WRITE_MDCR_EL3, mdcr_el3
	writer	RIG_WRITE_OSLAR, oslar_el1
	writer	RIG_WRITE_OSDLR, osdlr_el1
	writer	RIG_WRITE_PMCR, pmcr_el0
	reader	RIG_READ_PMCR, pmcr_el0
	writer	RIG_WRITE_PMEVTYPER0, pmevtyper0_el0
	writer	RIG_WRITE_PMEVCNTR1, pmevcntr1_el0
	reader	RIG_READ_PMEVCNTR1, pmevcntr1_el0
	reader	RIG_READ_PMCCNTR, pmccntr_el0
	writer	RIG_WRITE_PMSWINC, pmswinc_el0
	writer	RIG_WRITE_CONTEXTIDR, contextidr_el1

	routine	RIG_PSCI_CPU_OFF
	str	xzr, [x19]
	ldr	x0, =PSCI_CPU_OFF
	smc	#0

	routine	RIG_ENTER_GUEST
	lsl	x0, x0, #48
	msr	vttbr_el2, x0
	mov	x1, #HCR_AARCH64
	msr	hcr_el2, x1
	adr	x1, _start
	msr	elr_el2, x1
	mov	x1, #SPSR_EL1
	msr	spsr_el2, x1
	eret
	.size	main, . - main
