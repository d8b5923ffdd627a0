/* SPDX-License-Identifier: GPL-2.0 */
/* What the firmware, in C or assembly, and its loader know of the board. */
#ifndef SELFTESTS_FIRMWARE_H
#define SELFTESTS_FIRMWARE_H

#define FIRMWARE_BASE	0x70000000
#define FIRMWARE_SIZE	0x01000000

#define GICD_BASE	0xf9010000
#define GICD_ISENABLER	0x100
#define GICD_ICENABLER	0x180
#define GICD_ICACTIVER	0x380
#define GICD_SGIR	0xf00
#define GICC_BASE	0xf9020000
#define GICC_CTLR	0x00
#define GICC_PMR	0x04
#define GICC_IAR	0x0c
#define GICC_EOIR	0x10
#define GICC_APR	0xd0
#define GICC_NSAPR	0xe0

/* One that Linux does not use. */
#define DOORBELL_SGI	15
#define TIMER_PPI	27

#endif
