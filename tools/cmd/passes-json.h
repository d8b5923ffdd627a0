/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_CMD_PASSES_JSON_H
#define TOOLS_CMD_PASSES_JSON_H

#include "cmd/passes-report.h"

void passes_print_json(const struct passes_report *report);

#endif
