/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an AArch64 function's own instructions prove about its frame: where its frame record
 * is set up, and where the return address is still in its register.
 */
#ifndef TOOLS_FIRMWARE_FRAME_CODE_H
#define TOOLS_FIRMWARE_FRAME_CODE_H

#include "firmware/frame-rule.h"
#include "firmware/functions.h"

#define INSTRUCTION_SIZE 4

struct frame_code {
	/* One for each instruction, as it holds before that is run. */
	struct frame_rule *rules;
	size_t count;
	/* Whether it has a RET, or an ERET; and whether it stores X30 anywhere. */
	bool returns, ends_exception, stores_x30;
	/* Whether it points X29 at its own frame, as compilers do. */
	bool has_frame_record;
};

/* The rules hold if the function is entered at its start. The caller frees them. */
void frame_code_follow(struct frame_code *found, const struct function *function);

enum call { NO_CALL, DIRECT_CALL, INDIRECT_CALL };

/* Return: what the instruction at @address is. A direct call sets @target. */
enum call frame_code_call_at(const struct function *function, __u64 address, __u64 *target);

#endif
