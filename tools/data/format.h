/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers in perf.data that perf defines, and that are in no header of the kernel. */
#ifndef TOOLS_DATA_FORMAT_H
#define TOOLS_DATA_FORMAT_H

/* perf's HEADER_EVENT_TYPE, which it no longer writes, and skips whatever its size. */
#define RECORD_PADDING		65
#define RECORD_FINISHED_ROUND	68
#define RECORD_AUXTRACE		71
#define RECORD_COMPRESSED	81
#define RECORD_FINISHED_INIT	82
#define RECORD_COMPRESSED2	83

#define FEATURE_BUILD_ID	2
#define FEATURE_HOSTNAME	3
#define FEATURE_OSRELEASE	4
#define FEATURE_ARCH		6
#define FEATURE_NRCPUS		7
#define FEATURE_CMDLINE		11
#define FEATURE_EVENT_DESC	12
#define FEATURE_PMU_MAPPINGS	16
#define FEATURE_GROUP_DESC	17
#define FEATURE_COMPRESSED	27
#define FEATURE_CLOCK_DATA	29

#endif
