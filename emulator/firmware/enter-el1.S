/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PSCI starts a core at Non-secure EL2. This takes it on to EL1, at the address
 * in x0, which is PSCI's context argument. It runs wherever it is loaded.
 */

#define HCR_EL1_IS_AARCH64	0x80000000
#define CPTR_NO_TRAPS		0x33ff
#define CNTHCTL_NO_TRAPS	0x3
#define SPSR_EL1_MASKED		0x3c5

	mov	x1, #HCR_EL1_IS_AARCH64
	msr	hcr_el2, x1
	mov	x1, #CPTR_NO_TRAPS
	msr	cptr_el2, x1
	mov	x1, #CNTHCTL_NO_TRAPS
	msr	cnthctl_el2, x1
	msr	cntvoff_el2, xzr
	msr	vttbr_el2, xzr
	mov	x1, #SPSR_EL1_MASKED
	msr	spsr_el2, x1
	msr	elr_el2, x0
	eret
