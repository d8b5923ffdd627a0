/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The firmware's side of "extpmu stat --mvp --openocd --by-function". */
#ifndef EXTPMU_MVP_H
#define EXTPMU_MVP_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EXTPMU_MVP_NO_LAYER 0xffffffffU

/* Tags the programs that start from now on. The numbers are the application's own. */
void extpmu_mvp_set_layer(uint32_t number);

/* The application needs none of the rest. */

/* The driver's functions, and ours in front of them. An sl_status_t has 32 bits. */
uint32_t sli_mvp_perfcnt_get(unsigned int counter);
uint32_t __real_sli_mvp_prog_execute(void *program, bool wait);
uint32_t __real_sli_mvp_pb_execute_program(void *context);
void __real_sli_mvp_cmd_enable(void);
void __real_sli_mvp_hal_cmd_enable(void);

uint32_t __wrap_sli_mvp_prog_execute(void *program, bool wait);
uint32_t __wrap_sli_mvp_pb_execute_program(void *context);
void __wrap_sli_mvp_cmd_enable(void);
void __wrap_sli_mvp_hal_cmd_enable(void);

/* What extpmu reads while the firmware runs. */

enum { EXTPMU_MVP_BY_CALLER, EXTPMU_MVP_BY_LAYER, EXTPMU_MVP_TABLES };

/* Row 0 of a table takes whatever found no room. The counts wrap. */
struct extpmu_mvp_row {
	/* A return address, which is 0 if none was noted, or a layer's number. */
	uint32_t key;
	uint32_t counts[2];
};

struct extpmu_mvp_state {
	/* Odd while anything here or in the tables is changing. */
	uint32_t sequence;
	/* How often the driver's totals were found to have fallen. */
	uint32_t falls;
	/* The totals when the latest program started. Their growth belongs to the current rows. */
	uint32_t booked[2];
	struct {
		uint32_t last_used, current;
	} tables[EXTPMU_MVP_TABLES];
};

#ifdef __cplusplus
}
#endif

#endif
