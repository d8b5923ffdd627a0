/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_CORE_USERS_H
#define EXTPMU_CORE_USERS_H

#include <extpmu/pmu.h>

void extpmu_wait_for_users(void *ext);

#endif
