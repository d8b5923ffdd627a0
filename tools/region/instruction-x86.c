// SPDX-License-Identifier: GPL-2.0
#include "region/instruction.h"

#ifdef __x86_64__

#include <capstone/capstone.h>
#include <string.h>

#include "util/alloc.h"

/* Return: the one decoder's place for its result. */
static cs_insn *open_decoder(csh *decoder)
{
	static cs_insn *decoded;
	static csh handle;

	if (!decoded && !cs_open(CS_ARCH_X86, CS_MODE_64, &handle)) {
		cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
		decoded = cs_malloc(handle);
	}
	*decoder = handle;
	return checked(decoded);
}

static enum flow flow_of(csh decoder, const cs_insn *decoded, bool is_direct)
{
	switch (decoded->id) {
	case X86_INS_RET:
		return FLOW_RETURN;
	case X86_INS_CALL:
		return FLOW_CALL;
	case X86_INS_JMP:
		return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case X86_INS_LOOP:
	case X86_INS_LOOPE:
	case X86_INS_LOOPNE:
		return FLOW_BRANCH;
	case X86_INS_HLT:
	case X86_INS_INT3:
	case X86_INS_UD2:
		return FLOW_STOP;
	default:
		return is_direct && cs_insn_group(decoder, decoded, CS_GRP_JUMP) ? FLOW_BRANCH :
										   FLOW_NEXT;
	}
}

/* uprobes refuse LOCK, and every segment but FS and GS. NOTRACK is DS by another name. */
static bool has_refused_prefix(const __u8 *code, size_t size)
{
	while (--size && memchr("\x64\x65\x66\x67\xf2\xf3", *code, 6))
		code++;
	return memchr("\x26\x2e\x36\x3e\xf0", *code, 5);
}

static void note_operands(struct instruction *to, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	const cs_x86_op *first = detail->operands;
	bool changes_sp = detail->op_count && first->type == X86_OP_REG &&
			  first->reg == X86_REG_RSP && first->access & CS_AC_WRITE;

	for (const cs_x86_op *operand = first; operand < first + detail->op_count; operand++) {
		if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
			to->refers_to = instruction_end(to) + operand->mem.disp;
		else if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_INVALID)
			to->refers_to = operand->mem.disp;
		else if (operand->type == X86_OP_IMM && decoded->id == X86_INS_MOV)
			to->refers_to = to->refers_to ?: (__u64)operand->imm;
		else if (operand->type == X86_OP_IMM && decoded->id == X86_INS_SUB && changes_sp)
			to->reserves = operand->imm > 0 ? operand->imm : 0;
	}
	to->moves_stack = changes_sp || decoded->id == X86_INS_PUSH ||
			  decoded->id == X86_INS_POP || decoded->id == X86_INS_LEAVE;
}

bool instruction_from_x86(struct instruction *to, __u64 address, const __u8 *code, size_t size)
{
	csh decoder;
	cs_insn *decoded = open_decoder(&decoder);
	const cs_x86 *detail = &decoded->detail->x86;
	uint64_t next = address;
	bool is_direct;

	if (!cs_disasm_iter(decoder, &code, &size, &next, decoded))
		return false;
	is_direct = detail->op_count == 1 && detail->operands->type == X86_OP_IMM;
	*to = (struct instruction) {
		.address = address, .size = decoded->size,
		.flow = flow_of(decoder, decoded, is_direct),
		.is_padding = decoded->id == X86_INS_NOP || decoded->id == X86_INS_INT3,
	};
	if (is_direct && to->flow != FLOW_NEXT && to->flow != FLOW_RETURN)
		to->target = detail->operands->imm;
	to->refuses_probe = to->flow == FLOW_STOP || has_refused_prefix(decoded->bytes, to->size);
	note_operands(to, decoded);
	return true;
}

#endif
