/* SPDX-License-Identifier: GPL-2.0 */
/* The model's control block and registers, behind the driver's back. */
#ifndef SELFTESTS_SH4_MODEL_H
#define SELFTESTS_SH4_MODEL_H

#include "../lib/perf.h"
#include "../../emulator/qemu/models/sh4/sh4-control.h"

#define UTLB_MISS		0x03
#define INSTRUCTION_ISSUED	0x13
#define INTERRUPT_COUNTER	0x16
/* Nothing but a test makes this happen. */
#define UBC_A_MATCH		0x19
#define ELAPSED_TIME		0x23

#define TRAPA		"trapa_instruction_counter"
#define CONTEXT_SWITCHES typed_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES)

#define ALL_SWITCHES \
	(SH4_PAUSED_READS_ZERO | SH4_CLEAR_STOPS | SH4_HIGH_HALF_IS_JUNK | SH4_RATIO_SCALES_STALLS)

#define SKIP_UNLESS(condition, reason) do {		\
	if (!(condition))				\
		SKIP(_exit(KSFT_SKIP), reason);		\
} while (0)

/* Also resets the switches. */
#define NEEDS_MODEL() SKIP_UNLESS(model_open(), "needs the emulated board")

bool model_open(void);
__u32 *model_register(unsigned int offset);
__u32 model_read(unsigned int offset);
void model_write(unsigned int offset, __u32 value);
void model_inject(unsigned int event, __u64 amount);
__u32 model_total(unsigned int event);

__u16 pmcr_read(int counter);
void pmcr_write(int counter, __u16 value);
__u64 pmctr_read(int counter);

/* Whether the kernel's own driver for the counters is active. */
bool mainline_is_active(void);
struct perf_event_attr typed_attr(__u32 type, __u64 config);

/* Enabled, on this task (@pid 0) or system-wide (-1). A refusal ends the test. */
int start_attr(struct perf_event_attr attr, int pid);
int start_event(const char *event, int pid);

#endif
