// SPDX-License-Identifier: GPL-2.0
/*
 * For the Cortex-M33: the names, types and calls by which the vendor's MVP driver is known from
 * outside. The mock chip holds this code in its flash, but never runs it.
 */

#include "driver.h"

static uint32_t perfcnt[2], mvp_program_count, mvp_reg_cfg;
static bool mvp_is_enabled;

void MVP_IRQHandler(void)
{
	mvp_is_enabled = !mvp_is_enabled;
	perfcnt[0]++;
	perfcnt[1] += mvp_reg_cfg++;
}

uint32_t sli_mvp_perfcnt_get(unsigned int counter)
{
	return perfcnt[counter];
}

void sli_mvp_cmd_enable(void)
{
	sli_mvp_hal_cmd_enable();
}

uint32_t sli_mvp_prog_execute(void *program, bool wait)
{
	sli_mvp_hal_cmd_enable();
	return mvp_program_count++;
}

uint32_t sli_mvp_pb_execute_program(void *context)
{
	return sli_mvp_prog_execute(context, false);
}
