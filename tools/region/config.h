/* SPDX-License-Identifier: GPL-2.0 */
/* A region of this process's own, in configfs. */
#ifndef TOOLS_REGION_CONFIG_H
#define TOOLS_REGION_CONFIG_H

#include "region/trigger.h"

struct region {
	/* NULL unless it exists. */
	char *folder;
	/* For the events' id term. */
	unsigned int id;

	/* private: */
	int lock;
};

/* Even if this fails, call region_remove(). */
int region_create(struct region *region);
/* @role is "start" or "end". The driver can refuse a kind before the place is known. */
int region_set_kind(const struct region *region, const char *role, const struct trigger *trigger);
int region_set_place(const struct region *region, const char *role, const struct trigger *trigger);
int region_enable(const struct region *region, bool enabled);
/* Close its events first. */
int region_remove(struct region *region);

#endif
