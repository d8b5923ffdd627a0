/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_TOOL_UNIT_REPORT_H
#define SELFTESTS_TOOL_UNIT_REPORT_H

/*
 * Runs "extpmu passes --idle idle", which must exit with @status.
 * Return: its output and messages, until the next call.
 */
const char *report_passes(int status);

#endif
