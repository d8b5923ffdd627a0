/* SPDX-License-Identifier: GPL-2.0 */
/* What the A53 tests share. They run in the folder that holds their firmware. */
#ifndef SELFTESTS_A53_RIG_H
#define SELFTESTS_A53_RIG_H

#include "../../emulator/board/board.h"
#include "../../emulator/firmware/rig.h"
#include "../../emulator/firmware/runtime.h"
#include "../lib/perf.h"

#define PMU	"a53_pmu_3"
#define CORE	FIRMWARE_CORE

#define PMU_FRAME(core)		(0xfec30000ul + (core) * 0x100000)
#define DEBUG_FRAME(core)	(0xfec10000ul + (core) * 0x100000)

/* The offsets that more than one test needs. */
#define PMEVCNTR(n)	(8 * (n))
#define PMEVTYPER(n)	(0x400 + 4 * (n))
#define PMCNTENSET	0xc00
#define PMCR		0xe04
#define EDPCSR		0x0a0
#define OSLAR		0x300
#define EDPRCR		0x310
#define EDPRSR		0x314
#define LAR		0xfb0
#define LSR		0xfb4
#define UNLOCK		0xc5acce55

/* An event that only injection gives, and its name. */
#define REFILL		0x03
#define REFILL_NAME	"a53_l1d_cache_refill"

#define INST_RETIRED	0x08

#define MDCR_EL3_SPME	0x020000
#define MDCR_EL3_EPMAD	0x200000

/* Core 3 off, its frames locked, every switch off and all debug enabled. */
void reset_board(void);
void set_debug(enum a53_auth auth);

/* Return once the rig has done it and is asleep again. */
void rig_start(int core, int el);
void rig_restart(int core);
__u64 rig_call(int core, int routine, __u64 argument);

/* Starts a loop that works for so long in each period. */
void start_bursts(unsigned int period_us, unsigned int work_us);

/* Marks the log once its rate limit has been reset. Idle time is free under -icount. */
void outwait_log_limit(void);

/* An enabled event of a53_pmu_3. */
int start_counting(const char *event);
int start_counting_on(const char *pmu, const char *event);

/* Injects over three wraps' worth, at the pace of the fastest silicon. Return: the count. */
#define WRAPPING_TOTAL (350 * 40000003ULL)
__u64 count_through_wraps(const char *event, unsigned int number);

/* Return: whether reading that address gets a bus error. */
bool read_aborts(unsigned long address);
bool write_aborts(unsigned long address, __u32 value);

/* How often the model saw the core interrupted, halted, reset or powered down. */
__u64 disturbances(int core);

/* Return: how many samples have come since the last call. */
unsigned int count_samples(struct ring *ring);

struct profile {
	unsigned int samples;
	__u64 ip[80000];
};

/* Samples until there are @wanted. The result is valid until the next call. */
const struct profile *take_profile(struct perf_event_attr attr, unsigned int wanted);
__u64 address_of(const char *elf, const char *name);
/* Return: the percentage of the samples that fall in a function of that ELF. */
double share_of(const struct profile *profile, const char *elf, const char *function);

/* Return: how many instructions busy firmware runs from an overflow to its sample. */
int median_skid(void);

#define EXPECT_NEAR(wanted, tolerance, expression) do {					\
	double value_ = (expression), wanted_ = (wanted), most_ = (tolerance);		\
	TH_LOG("%s is %.2f (wanted %.2f +- %g)", #expression, value_, wanted_, most_);	\
	EXPECT_TRUE(__builtin_fabs(value_ - wanted_) <= most_);				\
} while (0)

#endif
