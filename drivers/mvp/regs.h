/* SPDX-License-Identifier: GPL-2.0 */
/* The MVP's registers, by the vendor's names. The bits that users see are in the UAPI. */
#ifndef EXTPMU_MVP_REGS_H
#define EXTPMU_MVP_REGS_H

#include <linux/bits.h>
#include <uapi/extpmu/mvp.h>

/* Writing ones to these aliases of a register sets or clears those bits. */
#define MVP_SET(reg)		((reg) + 0x1000)
#define MVP_CLR(reg)		((reg) + 0x2000)
#define MVP_REGS_SIZE		0x4000

#define MVP_IPVERSION		0x000

#define MVP_EN			0x004
#define MVP_EN_EN		BIT(0)
#define MVP_EN_DISABLING	BIT(1)

#define MVP_SWRST		0x008
#define MVP_SWRST_SWRST		BIT(0)
#define MVP_SWRST_RESETTING	BIT(1)

#define MVP_CFG			0x00c
#define MVP_CFG_PERFCNTEN	BIT(0)
#define MVP_CFG_OPTIONS \
	(EXTPMU_MVP_OUTCOMPRESSDIS | EXTPMU_MVP_INCACHEDIS | EXTPMU_MVP_LOOPERRHALTDIS)
#define MVP_CFG_SELECTORS	GENMASK(23, 16)
#define MVP_CFG_SELECT(counter, event) ((event) << (16 + 4 * (counter)))

#define MVP_STATUS		0x010
#define MVP_STATUS_RUNNING	BIT(0)
#define MVP_STATUS_IDLE		BIT(2)

#define MVP_PERFCNT(counter)	(0x014 + 4 * (counter))
#define MVP_COUNTERS		2
#define MVP_COUNTER_RANGE	BIT_ULL(24)

#define MVP_IF			0x01c
#define MVP_IEN			0x020
#define MVP_IF_PERFCNT(counter)	BIT(18 + (counter))
#define MVP_IF_OVERFLOWS	GENMASK(19, 18)
#define MVP_IF_FAULTS		GENMASK(28, 24)

#define MVP_FAULTSTATUS		0x024
#define MVP_FAULTADDR		0x028

/* The PC, the array indices and the loop states, up to the program. */
#define MVP_STATE		0x02c
/* A struct extpmu_mvp_program. */
#define MVP_PROGRAM		0x064

#define MVP_DIM_SIZE		GENMASK(9, 0)
#define MVP_DIM0_BASETYPE	GENMASK(13, 12)
#define MVP_DIM0_COMPLEX	BIT(14)
#define MVP_DIM_STRIDE		GENMASK(27, 16)
#define MVP_BASETYPE_BINARY16	2

#define MVP_LOOP_CFG_BITS	0x777773ff
#define MVP_LOOP_RST_BITS	0x77777000
#define MVP_OPERANDS_BITS	0x70f7f7f7
#define MVP_STREAMS_BITS	0x3fffffff
#define MVP_CONTROL_BITS	0x9ff0ffff

/* INSTRnCFG1 has a selector for each stream. */
#define MVP_STREAM_WIDTH	10
#define MVP_STREAM_ARRAY	GENMASK(6, 4)

#define MVP_CMD			0x174
#define MVP_CMD_START		BIT(0)
#define MVP_CMD_HALT		BIT(1)
#define MVP_CMD_INIT		BIT(3)

#endif
