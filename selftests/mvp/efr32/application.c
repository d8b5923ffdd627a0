// SPDX-License-Identifier: GPL-2.0
/* For the Cortex-M33: functions that start programs. The mock takes its return addresses here. */

#include "driver.h"

static uint32_t status;

/* The linker wraps only a call into another file. */
void sli_mvp_hal_cmd_enable(void)
{
	status++;
}

void conv2d(void)
{
	status |= sli_mvp_pb_execute_program(0);
	status |= sli_mvp_pb_execute_program(&status);
}

void pooling(void)
{
	sli_mvp_cmd_enable();
	status++;
}

/* This is a jump, and no call. */
uint32_t vector_add(void)
{
	return sli_mvp_prog_execute(0, true);
}

void add_layer(void)
{
	status |= vector_add();
}

void Reset_Handler(void)
{
	for (;;) {
		conv2d();
		pooling();
		add_layer();
		MVP_IRQHandler();
	}
}
