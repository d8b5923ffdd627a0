/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_EXTPMU_A53_H
#define _UAPI_EXTPMU_A53_H

/* Values of the "event" term past Arm's own, which end at 0x3ff. */
#define EXTPMU_A53_PC		0x1000
#define EXTPMU_A53_LOST_TIME	0x1001
#define EXTPMU_A53_BUSY_TIME	0x1002

/* The PID and TID in samples of firmware. No Linux task has one this high. */
#define EXTPMU_A53_FIRMWARE_PID(core)	(5000000 + (core))

/* The address in samples of firmware that is asleep, on a core that then gives no PC. */
#define EXTPMU_A53_ASLEEP_IP	0xffffffffULL

#endif
