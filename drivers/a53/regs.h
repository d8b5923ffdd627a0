/* SPDX-License-Identifier: GPL-2.0 */
/* The CoreSight frames of an Armv8-A core: Arm DDI 0487, and DDI 0500 for the Cortex-A53. */
#ifndef EXTPMU_A53_REGS_H
#define EXTPMU_A53_REGS_H

#include <linux/bits.h>

#define A53_FRAME_SIZE		0x1000

enum a53_frame {
	A53_PMU_FRAME,
	A53_DEBUG_FRAME,
	/* Optional, and only for halting. */
	A53_CTI_FRAME,
	A53_FRAMES,
	A53_NO_FRAME = A53_FRAMES
};

/* Both frames. These never fault while the debug power domain is up. */
#define CS_DEVAFF0		0xfa8
#define  CS_DEVAFF0_AFFINITY	GENMASK(23, 0)
#define CS_LAR			0xfb0
#define  CS_LAR_KEY		0xc5acce55
#define CS_LSR			0xfb4
#define  CS_LSR_LOCKED		BIT(1)
#define CS_AUTHSTATUS		0xfb8
#define  CS_AUTHSTATUS_NSID	BIT(0)
#define  CS_AUTHSTATUS_NSNID	BIT(2)
#define  CS_AUTHSTATUS_SID	BIT(4)
#define  CS_AUTHSTATUS_SNID	BIT(6)
#define CS_DEVARCH		0xfbc
#define  CS_DEVARCH_REVISION	GENMASK(19, 16)
#define  CS_DEVARCH_VERSION	GENMASK(15, 12)
#define  CS_DEVARCH_PMU_V3	0x47702a16
#define  CS_DEVARCH_DEBUG_V8	0x47700a15
#define CS_DEVID		0xfc8
#define  CS_DEVID_PC_SAMPLE	GENMASK(3, 0)
#define  PMDEVID_PMPCSR		1
#define  EDDEVID_EDVIDSR	3
#define  EDDEVID_DEBUG_POWER	GENMASK(7, 4)
#define CS_DEVTYPE		0xfcc
#define  CS_DEVTYPE_CTI		0x14
#define CS_PIDR0		0xfe0
#define  CS_PIDR_PART		GENMASK(11, 0)
#define  CS_PIDR_DESIGNER	GENMASK(19, 12)
#define  CS_PIDR_DESIGNER_ARM	0xbb
#define CS_CIDR0		0xff0
#define  CS_CIDR_CORESIGHT	0xb105900d

/* The PMU frame. All of these fault unless EDPRSR allows them. */
#define A53_CYCLE_COUNTER	31

/* With n = 31, these are the low word of PMCCNTR, and PMCCFILTR. */
#define PMEVCNTR(n)		(0x000 + 8 * (n))
#define PMEVTYPER(n)		(0x400 + 4 * (n))
#define  PMEVTYPER_NO_EL1_EL3	BIT(31)
#define  PMEVTYPER_NO_EL0	BIT(30)
#define  PMEVTYPER_EL2		BIT(27)
#define  PMEVTYPER_EVERY_LEVEL	PMEVTYPER_EL2
#define PMCNTENSET		0xc00
#define PMCNTENCLR		0xc20
#define PMINTENSET		0xc40
#define PMINTENCLR		0xc60
#define PMOVSCLR		0xc80
#define PMCFGR			0xe00
#define  PMCFGR_N		GENMASK(4, 0)
#define PMCR			0xe04
#define  PMCR_E			BIT(0)
#define  PMCR_D			BIT(3)
#define  PMCR_DP		BIT(5)
#define  PMCR_LC		BIT(6)
#define PMCEID0			0xe20
#define PMCEID1			0xe24

/* The PC sample of Armv8.2. EPMAD does not guard these. */
#define PMPCSR_LO		0x200
#define PMPCSR_HI		0x204
#define  PMPCSR_NS		BIT(31)
#define  PMPCSR_EL		GENMASK(30, 29)
#define  PMPCSR_SIGN_BIT	23
#define PMCID1SR		0x208
#define PMVIDSR			0x20c
#define  PMVIDSR_VMID		GENMASK(15, 0)
#define PMCID2SR		0x22c

/* In the low word of either PC sample. */
#define PCSR_NO_SAMPLE		0xffffffff

#define A53_EVENT_CPU_CYCLES	0x11
#define A53_EVENT_CHAIN		0x1e
#define A53_COMMON_EVENTS	0x40

/* The debug frame. Only EDPRCR and EDPRSR never fault. */
#define DBGDTRRX		0x080
#define EDITR			0x084
#define EDSCR			0x088
#define  EDSCR_STATUS		GENMASK(5, 0)
#define  EDSCR_STATUS_RUNNING	0x02
#define  EDSCR_STATUS_REQUESTED	0x13
#define  EDSCR_ERR		BIT(6)
#define  EDSCR_EL		GENMASK(9, 8)
#define  EDSCR_RW		GENMASK(13, 10)
#define  EDSCR_NS		BIT(18)
#define  EDSCR_MA		BIT(20)
#define  EDSCR_ITE		BIT(24)
#define  EDSCR_PIPEADV		BIT(25)
#define  EDSCR_TXU		BIT(26)
#define  EDSCR_RXO		BIT(27)
#define  EDSCR_ITO		BIT(28)
#define  EDSCR_TXFULL		BIT(29)
#define  EDSCR_RXFULL		BIT(30)
#define  EDSCR_TOO_SOON		(EDSCR_TXU | EDSCR_RXO | EDSCR_ITO)
#define  EDSCR_CHANNEL_IN_USE	(EDSCR_MA | EDSCR_TXFULL | EDSCR_RXFULL)
#define DBGDTRTX		0x08c
#define EDRCR			0x090
#define  EDRCR_CSE		BIT(2)
#define  EDRCR_CSPA		BIT(3)
#define EDPCSR_LO		0x0a0
#define EDCIDSR			0x0a4
#define EDVIDSR			0x0a8
#define  EDVIDSR_NS		BIT(31)
#define  EDVIDSR_E2		BIT(30)
#define  EDVIDSR_E3		BIT(29)
#define  EDVIDSR_HV		BIT(28)
#define  EDVIDSR_VMID		GENMASK(7, 0)
#define EDPCSR_HI		0x0ac
#define OSLAR			0x300
#define EDPRCR			0x310
#define  EDPRCR_CORENPDRQ	BIT(0)
#define  EDPRCR_COREPURQ	BIT(3)
#define  EDPRCR_REQUESTS	(EDPRCR_CORENPDRQ | EDPRCR_COREPURQ)
#define EDPRSR			0x314
#define  EDPRSR_PU		BIT(0)
#define  EDPRSR_SPD		BIT(1)
#define  EDPRSR_R		BIT(2)
#define  EDPRSR_SR		BIT(3)
#define  EDPRSR_HALTED		BIT(4)
#define  EDPRSR_OSLK		BIT(5)
#define  EDPRSR_DLK		BIT(6)
#define  EDPRSR_EDAD		BIT(7)
#define  EDPRSR_EPMAD		BIT(9)
#define  EDPRSR_SDR		BIT(11)
#define  EDPRSR_RESTARTED	(EDPRSR_SPD | EDPRSR_SR)
#define  EDPRSR_WATCHED \
	(EDPRSR_PU | EDPRSR_R | EDPRSR_OSLK | EDPRSR_DLK | EDPRSR_EPMAD | EDPRSR_RESTARTED)

/* The cross-trigger interface. It never faults while the debug power domain is up. */
#define CTICONTROL		0x000
#define  CTICONTROL_ENABLE	BIT(0)
#define CTIINTACK		0x010
#define CTIAPPPULSE		0x01c
#define CTIOUTEN(trigger)	(0x0a0 + 4 * (trigger))
#define  CTI_HALT_TRIGGER	0
#define  CTI_RESTART_TRIGGER	1
#define CTITRIGOUTSTATUS	0x134
#define CTIGATE			0x140

#endif
