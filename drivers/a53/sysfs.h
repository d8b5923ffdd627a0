/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_SYSFS_H
#define EXTPMU_A53_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group a53_group, a53_caps_group;

#endif
