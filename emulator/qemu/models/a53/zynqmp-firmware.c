// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * As much of a ZynqMP's platform firmware as Linux's own firmware and reset
 * drivers need to report whether the debug logic is held in reset.
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "a53.h"

#define SIP_SERVICE	0xc2000000
#define SIP_CALL_MASK	0xfff

enum {
	PM_GET_API_VERSION		= 1,
	PM_RESET_ASSERT			= 17,
	PM_RESET_GET_STATUS		= 18,
	PM_INIT_FINALIZE		= 21,
	PM_GET_CHIPID			= 24,
	PM_FEATURE_CHECK		= 63,
	PM_GET_TRUSTZONE_VERSION	= 0xa03,
};

enum { PM_SUCCESS = 0, PM_NO_FEATURE = 19, PM_NO_ACCESS = 2002 };

#define RESET_DBG_LPD	1074
#define RESET_DBG_FPD	1075
#define VERSION_1_0	0x10000
#define ZU9EG_IDCODE	0x24738093

/* The chip has one reset for the debug logic of all its cores. */
static bool debug_is_in_reset(void)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		if (((struct a53_core *)cpu->tally.model)->switches & A53_DEBUG_DOMAIN_OFF)
			return true;
	return false;
}

static uint32_t serve(unsigned int call, uint32_t argument, uint32_t *result)
{
	switch (call) {
	case PM_GET_API_VERSION:
	case PM_GET_TRUSTZONE_VERSION:
		*result = VERSION_1_0;
		return PM_SUCCESS;
	case PM_FEATURE_CHECK:
		*result = 1;
		return PM_SUCCESS;
	case PM_GET_CHIPID:
		*result = ZU9EG_IDCODE;
		return PM_SUCCESS;
	case PM_INIT_FINALIZE:
		return PM_SUCCESS;
	case PM_RESET_GET_STATUS:
		if (argument != RESET_DBG_LPD && argument != RESET_DBG_FPD)
			break;
		*result = debug_is_in_reset();
		return PM_SUCCESS;
	case PM_RESET_ASSERT:
		qemu_log_mask(LOG_GUEST_ERROR, "zynqmp firmware: Linux may not change reset %u\n",
			      argument);
		return PM_NO_ACCESS;
	}
	return PM_NO_FEATURE;
}

bool zynqmp_firmware_call(uint64_t *x)
{
	uint32_t result = 0, status;

	if ((x[0] & ~SIP_CALL_MASK) != SIP_SERVICE)
		return false;
	status = serve(x[0] & SIP_CALL_MASK, x[1], &result);
	x[0] = deposit64(status, 32, 32, result);
	x[1] = 0;
	return true;
}
