/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CHARDEV_H
#define EXTPMU_A53_CHARDEV_H

#include "pmu.h"

int devm_a53_add_chardev(struct device *dev, struct a53_pmu *a53);

#endif
