/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_EXTPMU_REGION_H
#define _UAPI_EXTPMU_REGION_H

/* The folder of configfs that holds the regions. */
#define EXTPMU_REGION_FOLDER	"extpmu-region"
#define EXTPMU_REGION_LIMIT	1024

/* Values of the "mode" term. */
enum extpmu_region_mode {
	EXTPMU_REGION_TOTAL	= 0,
	EXTPMU_REGION_PASSES	= 1,
	EXTPMU_REGION_NEW	= 2,
	EXTPMU_REGION_MIN	= 3,
	EXTPMU_REGION_MAX	= 4,
	EXTPMU_REGION_STARTS	= 5,
	EXTPMU_REGION_DROPPED	= 6,
	EXTPMU_REGION_STRAYS	= 7,
};

#endif
