/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_CLOCK_STATUS_H
#define TOOLS_CLOCK_STATUS_H

#define DEVICE_TREE "/sys/firmware/devicetree/base"

/* Prints each way in which the device tree lets Linux change the firmware's clock. */
void clock_status(void);

#endif
