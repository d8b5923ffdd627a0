/* SPDX-License-Identifier: GPL-2.0 */
/* What extpmu region prints. */
#ifndef TOOLS_CMD_REGION_REPORT_H
#define TOOLS_CMD_REGION_REPORT_H

#include <extpmu/region.h>

#include "cmd/region-options.h"

/* @summaries has one for each source of the first region, then of the second, and so on. */
void region_report(const struct region_options *options,
		   const struct extpmu_region_summary *summaries);

#endif
