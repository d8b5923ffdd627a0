/* SPDX-License-Identifier: GPL-2.0 */
/* Where bursts.c reads its settings when it starts. */
#ifndef SELFTESTS_FIRMWARE_BURSTS_H
#define SELFTESTS_FIRMWARE_BURSTS_H

#include "firmware.h"

#define BURSTS_PERIOD_US	(FIRMWARE_BASE + 0xf00100)
#define BURSTS_WORK_US		(BURSTS_PERIOD_US + 8)

#endif
