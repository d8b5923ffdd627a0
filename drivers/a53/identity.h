/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_IDENTITY_H
#define EXTPMU_A53_IDENTITY_H

#include <linux/device.h>

#include "cpu-type.h"
#include "regs.h"

/**
 * struct a53_identity - what the ID registers say, which answer even while the core is off
 * @type: the kind of core
 * @pidr: each frame's peripheral ID
 * @devarch: each frame's architecture ID
 * @affinity: the low word of the core's MPIDR_EL1
 * @number: the core's, in the name of its PMU
 * @pc_frame: the frame that holds the PC sample, or A53_NO_FRAME
 */
struct a53_identity {
	const struct a53_cpu_type *type;
	u32 pidr[A53_FRAMES], devarch[A53_FRAMES], affinity;
	unsigned int number;
	enum a53_frame pc_frame;
};

int a53_identify(struct device *dev, void __iomem * const *base, struct a53_identity *id);
u64 a53_guess_common_events(const struct a53_identity *id);

#endif
