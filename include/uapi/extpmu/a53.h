/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_EXTPMU_A53_H
#define _UAPI_EXTPMU_A53_H

/* The driver's own values of the "event" term. Arm's end at 0x3ff. */
#define EXTPMU_A53_PC		0x1000
#define EXTPMU_A53_LOST_TIME	0x1001
#define EXTPMU_A53_BUSY_TIME	0x1002

/* The PID and TID in samples of firmware. No Linux task has one this high. */
#define EXTPMU_A53_FIRMWARE_PID(core)	(5000000 + (core))

/* The address in a sample of sleeping firmware, if its core gives no PC in WFI. */
#define EXTPMU_A53_ASLEEP_IP	0xffffffffULL

#endif
