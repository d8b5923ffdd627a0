/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_MVP_EFR32_DRIVER_H
#define SELFTESTS_MVP_EFR32_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

void MVP_IRQHandler(void);
uint32_t sli_mvp_perfcnt_get(unsigned int counter);
uint32_t sli_mvp_prog_execute(void *program, bool wait);
uint32_t sli_mvp_pb_execute_program(void *context);
void sli_mvp_cmd_enable(void);
void sli_mvp_hal_cmd_enable(void);

#endif
