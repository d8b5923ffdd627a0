/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/mvpN. The first mmap() of an open file makes its buffer, and
 * EXTPMU_MVP_RUN runs one program on it. See Documentation/mvp.rst.
 */
#ifndef _UAPI_EXTPMU_MVP_H
#define _UAPI_EXTPMU_MVP_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define EXTPMU_MVP_MAX_BUFFER	(4 << 20)

#define EXTPMU_MVP_REGISTERS	8
#define EXTPMU_MVP_ARRAYS	5
#define EXTPMU_MVP_DIMS		3
#define EXTPMU_MVP_LOOPS	8
#define EXTPMU_MVP_INSTRUCTIONS	8

/**
 * struct extpmu_mvp_array - the vendor's ARRAYn registers
 * @offset: of element (0, 0, 0) in the buffer, in bytes; stands in for ADDRCFG
 * @dim: DIM0CFG to DIM2CFG
 */
struct extpmu_mvp_array {
	__u32 offset;
	__u32 dim[EXTPMU_MVP_DIMS];
};

/* LOOPnCFG and LOOPnRST. */
struct extpmu_mvp_loop {
	__u32 cfg, rst;
};

/* INSTRnCFG0 to INSTRnCFG2. */
struct extpmu_mvp_instruction {
	__u32 operands, streams, control;
};

/* The registers from ALU0REGSTATE to INSTR7CFG2. Zero is valid in any that is unused. */
struct extpmu_mvp_program {
	__u32 registers[EXTPMU_MVP_REGISTERS];
	struct extpmu_mvp_array arrays[EXTPMU_MVP_ARRAYS];
	struct extpmu_mvp_loop loops[EXTPMU_MVP_LOOPS];
	struct extpmu_mvp_instruction instructions[EXTPMU_MVP_INSTRUCTIONS];
};

/* Bits of extpmu_mvp_run.options. The first three are those of the register CFG. */
#define EXTPMU_MVP_OUTCOMPRESSDIS	0x2
#define EXTPMU_MVP_INCACHEDIS		0x4
#define EXTPMU_MVP_LOOPERRHALTDIS	0x8
/* Any signal stops the program, and not only one that ends its process. */
#define EXTPMU_MVP_INTERRUPTIBLE	0x80000000

/* Bits of extpmu_mvp_result.flags, as in the interrupt flag register, IF. */
#define EXTPMU_MVP_PROGDONE		0x00000001
#define EXTPMU_MVP_LOOPFAULT		0x01000000
#define EXTPMU_MVP_BUSERRFAULT		0x02000000
#define EXTPMU_MVP_BUSALIGNFAULT	0x04000000
#define EXTPMU_MVP_ALUFAULT		0x08000000
#define EXTPMU_MVP_ARRAYFAULT		0x10000000

/**
 * struct extpmu_mvp_result - how a program ended
 * @flags: the IF bits that it raised, except the two for a counter's wrap
 * @fault_status: FAULTSTATUS after a fault, and otherwise 0
 * @fault_offset: the place in the buffer of a bus or alignment fault, and otherwise 0
 * @started: 1 if the program was started, and so may have changed the buffer
 */
struct extpmu_mvp_result {
	__u32 flags;
	__u32 fault_status;
	__u32 fault_offset;
	__u32 started;
};

/**
 * struct extpmu_mvp_run - the argument of EXTPMU_MVP_RUN
 * @ip: the code address for perf's samples; 0 means that of the system call
 * @options: any of the four above
 * @reserved: must be 0
 * @result: filled in on success, and with EIO (a fault) and EINTR (a signal)
 * @program: what to run
 *
 * The structure can grow at the end. A driver accepts fields that it does not
 * know if they are 0.
 */
struct extpmu_mvp_run {
	__aligned_u64 ip;
	__u32 options;
	__u32 reserved;
	struct extpmu_mvp_result result;
	struct extpmu_mvp_program program;
};

#define EXTPMU_MVP_RUN _IOWR(0xb9, 0x40, struct extpmu_mvp_run)

#endif
