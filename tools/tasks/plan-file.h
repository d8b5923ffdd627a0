/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's plan is kept beside it, as extpmu-firmware/TAG.reads. Its events have the
 * tag in their attributes, which even a recording that was cut off still has.
 */
#ifndef TOOLS_TASKS_PLAN_FILE_H
#define TOOLS_TASKS_PLAN_FILE_H

#include "tasks/plan.h"

__u32 plan_tag(const struct plan *plan);
/* Call imageset_keep() first, which makes the folder. */
int plan_save(const struct plan *plan, const char *folder);
/* Fails if the images have their variables elsewhere. Close the plan in any case. */
int plan_load(struct plan *plan, const struct imageset *images, const char *folder, __u32 tag);

#endif
