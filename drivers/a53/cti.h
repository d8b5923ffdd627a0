/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTPMU_A53_CTI_H
#define EXTPMU_A53_CTI_H

#include "frames.h"

/**
 * struct a53_cti - a core's cross-trigger interface, which halts and restarts it
 * @frames: the core's, whose lock guards the interface
 * @control: how we found that register
 * @gate: likewise
 */
struct a53_cti {
	struct a53_frames *frames;
	u32 control, gate;
};

bool a53_cti_fits_core(struct a53_frames *frames);
void a53_cti_take(struct a53_cti *cti);
void a53_cti_give_back(struct a53_cti *cti);
void a53_cti_set_up(struct a53_cti *cti);
void a53_cti_request_halt(struct a53_cti *cti);
void a53_cti_end_request(struct a53_cti *cti);
void a53_cti_request_restart(struct a53_cti *cti);

#endif
