/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control block: one page of 64-bit registers per core, through which tests
 * play the rest of the board. No silicon has it and no driver knows of it.
 */
#ifndef EXTPMU_A53_CONTROL_H
#define EXTPMU_A53_CONTROL_H

#define A53_CONTROL_BASE(core) (0xa0000000ul + (core) * 0x1000ul)

enum a53_control_register {
	A53_CONTROL_COMMAND	= 0x000,	/* write an enum a53_command */
	A53_CONTROL_STATE	= 0x008,	/* read an enum a53_state */
	A53_CONTROL_ENTRY	= 0x010,	/* where A53_START enters */
	A53_CONTROL_ENTRY_EL	= 0x018,	/* and at which level, 1 to 3 */
	A53_CONTROL_SWITCHES	= 0x020,	/* a mask of enum a53_switch */
	A53_CONTROL_AUTH	= 0x028,	/* a mask of enum a53_auth */
	A53_CONTROL_INJECT_EVENT = 0x030,
	A53_CONTROL_INJECT	= 0x038,	/* write N: that event happens N times */
	A53_CONTROL_ENTRY_AARCH32 = 0x040,	/* 1: enter in Arm state, or Thumb if odd */
	A53_CONTROL_FLIP_ADDRESS = 0x048,	/* each PC sample flips bits of this 64-bit word: */
	A53_CONTROL_FLIP_MASK	= 0x050,	/* these, as if the core had just stored to it */
	A53_CONTROL_BUS_DELAY	= 0x0b0,	/* the ns that each access to a frame takes */
	A53_CONTROL_TURN	= 0x0b8,	/* instructions in a core's turn; 0: the default */
	A53_CONTROL_LATER_COMMAND = 0x0c0,	/* a command to carry out just before */
	A53_CONTROL_LATER_ACCESSES = 0x0c8,	/* the Nth access to a frame from now */
	A53_CONTROL_TALLY	= 0x100,	/* an array by enum a53_tally */
	A53_CONTROL_EVENT_TOTAL	= 0x800,	/* an array by event, before any filter */
};

#define A53_EVENT_TOTALS 0x100
#define A53_STALL_CYCLES 20

enum a53_command {
	A53_START = 1,		/* power up or Warm reset, then run */
	A53_POWER_OFF,
	A53_HOLD_RESET,
	A53_HALT,		/* as a JTAG debugger would */
	A53_RESUME,
	A53_DEBUG_RESET,
	A53_ABORT_ACCESS,	/* the next access to a frame gets a bus error */
};

enum a53_state {
	A53_STOPPED,
	A53_ASLEEP,
	A53_AWAKE,
	A53_CHANGING,		/* the CPU has yet to follow a command */
};

/* The authentication inputs, as in CSU.JTAG_DAP_CFG. All start high. */
enum a53_auth {
	A53_AUTH_DBGEN		= 0x1,
	A53_AUTH_NIDEN		= 0x2,
	A53_AUTH_SPIDEN		= 0x4,
	A53_AUTH_SPNIDEN	= 0x8,
	A53_AUTH_NON_SECURE	= 0x3,
	A53_AUTH_ALL		= 0xf,
};

/* All start off. */
enum a53_switch {
	/* Behaviour that the manuals leave open. */
	A53_WFI_CYCLES_RUN	= 0x00001,
	A53_WFI_HIDES_PC	= 0x00002,
	A53_RK3399_PMCEID	= 0x00004,	/* in place of UG1087's values */
	A53_UNKNOWN_IS_JUNK	= 0x00008,	/* in place of zero */
	A53_HONOUR_POWER_REQUESTS = 0x00010,	/* a ZynqMP probably does not */
	A53_EPMAD_BY_NIDEN	= 0x00020,	/* in place of DBGEN and SPIDEN */
	A53_EDAD_GUARDS_OSLAR	= 0x00040,
	A53_NO_EXTERNAL_SWINC	= 0x00080,
	A53_ERRATUM_855827	= 0x00100,	/* exceptions filter by destination */
	A53_PMCR_SHOWS_IDENTITY	= 0x00200,	/* bits 31:11 as in the core's own view */
	A53_SAMPLES_BRANCH_TARGETS = 0x00400,	/* and no other instruction */
	A53_ABORTS_IN_RESET	= 0x00800,	/* as an RK3399's Cortex-A72 does */
	/* Faults, and what other software could do. */
	A53_OVERFLOW_IRQ_CUT	= 0x01000,
	A53_DEBUG_DOMAIN_OFF	= 0x02000,	/* in reset, as after a secure boot */
	A53_WRONG_PART		= 0x04000,
	A53_MONITOR_SETS_EPMAD	= 0x08000,
	A53_DOUBLE_LOCK		= 0x10000,
	A53_DEBUG_CLOCK_OFF	= 0x20000,
	A53_DEBUG_POWER_OFF	= 0x40000,
	/* How the firmware maps its memory. Each freezes what other cores see through: */
	A53_FIRMWARE_WRITE_BACK	= 0x080000,	/* an uncached mapping */
	A53_FIRMWARE_UNCACHED	= 0x100000,	/* a write-back mapping */
	A53_FIRMWARE_SECURE	= 0x180000,	/* both; this is Secure and write-back */
	/* What other Armv8 cores may be like. */
	A53_FOUR_COUNTERS	= 0x08000000,
	A53_NO_PC_SAMPLE	= 0x10000000,
	A53_ANNOUNCES_DOPD	= 0x20000000,	/* that its frames lose power with it */
	/* What only silicon can rule out. */
	A53_ACCESSES_STALL	= 1ULL << 32,	/* each costs a busy core A53_STALL_CYCLES */
	A53_BRANCHES_OVERCOUNT	= 1ULL << 33,	/* INST_RETIRED counts direct branches twice */
	A53_PC_STICKS		= 1ULL << 34,	/* each sample repeats the one before */
	/* Halting, restarting and each instruction of a halted core take some more accesses. */
	A53_SLOW_DEBUG		= 1ULL << 40,
	/* The core halts only at the moment when the request is withdrawn. */
	A53_HALTS_LATE		= 1ULL << 41,
};

enum a53_tally {
	A53_TALLY_ACCESSES,	/* to any frame */
	A53_TALLY_ERRORS,	/* those that got an error response */
	A53_TALLY_INTERRUPTS,	/* signalled to the core, masked or not */
	A53_TALLY_HALTS,
	A53_TALLY_RESETS,
	A53_TALLY_POWER_DOWNS,
	A53_TALLY_DEBUG_EXCEPTIONS,	/* taken while halted */
	A53_TALLIES
};

#endif
