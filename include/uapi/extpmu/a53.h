/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_EXTPMU_A53_H
#define _UAPI_EXTPMU_A53_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The driver's own values of the "event" term. Arm's end at 0x3ff. */
#define EXTPMU_A53_PC		0x1000
#define EXTPMU_A53_LOST_TIME	0x1001
#define EXTPMU_A53_BUSY_TIME	0x1002

/* The PID and TID in samples of firmware. No Linux task has one this high. */
#define EXTPMU_A53_FIRMWARE_PID(core)	(5000000 + (core))

/* The address in a sample of a sleeping core that gives no PC in WFI. Linux's has PID 0. */
#define EXTPMU_A53_ASLEEP_IP	0xffffffffULL

/*
 * The "batch" term, in config1. With it the reader polls the PC, and each sample that perf
 * sees holds many of ours, as a struct extpmu_a53_batch in its raw data.
 */
#define EXTPMU_A53_CONFIG1_BATCH	(1ULL << 9)
/* The shortest period without that term, and the longest with it, in ns. */
#define EXTPMU_A53_TIMER_PERIOD		10000

/* What the samples of a batch have, besides a time and the low half of an address. */
enum extpmu_a53_field {
	EXTPMU_A53_FIELD_IP_HIGH,
	EXTPMU_A53_FIELD_PID,
	EXTPMU_A53_FIELD_TID,
	/* 1 at an address of Linux's kernel. */
	EXTPMU_A53_FIELD_KERNEL,
	/* The mean time between samples, in ns. A slow bus makes it longer than was asked for. */
	EXTPMU_A53_FIELD_PERIOD,
	/* How many samples were lost before the next one. This field alone returns to 0. */
	EXTPMU_A53_FIELD_LOST,
	/* The bytes of a struct extpmu_a53_record and of what follows it, or 0. */
	EXTPMU_A53_FIELD_RECORD_SIZE,
	/* Those bytes, four in each field from here on. */
	EXTPMU_A53_FIELD_RECORD = 8,
	EXTPMU_A53_FIELDS = EXTPMU_A53_FIELD_RECORD + 68
};

#define EXTPMU_A53_SET_FIELD		0x80000000U

/**
 * struct extpmu_a53_entry - a sample, or a change to the samples that follow
 * @key: the sample's time, in ns after the batch's; or %EXTPMU_A53_SET_FIELD plus a field
 * @value: the low half of the sample's address; or the field's new value
 */
struct extpmu_a53_entry {
	__u32 key, value;
};

/**
 * struct extpmu_a53_batch - the start of a batch, at which every field is 0
 * @time: by the event's clock
 * @entry_count: how many of struct extpmu_a53_entry follow
 * @sample_count: how many of those are samples
 */
struct extpmu_a53_batch {
	__u64 time;
	__u32 entry_count, sample_count;
};

/*
 * /dev/a53_pmu_N reads the firmware's memory, at the offset of its physical
 * address. Documentation/ABI/testing/dev-a53_pmu has the rules and the errors.
 */

/* Only the mapping that matches the firmware's own shows current values. */
#define EXTPMU_A53_UNCACHED	0
#define EXTPMU_A53_CACHED	1

/* Where a sample's task comes from. */
#define EXTPMU_A53_TASK_NONE		0
#define EXTPMU_A53_TASK_POINTER		1
#define EXTPMU_A53_TASK_CONTEXTIDR	2

/* The task's block holds a pointer to its name, and not the name itself. */
#define EXTPMU_A53_NAME_IS_POINTER	0x1
/* Record CONTEXTIDR even though the task does not come from it. */
#define EXTPMU_A53_WITH_CONTEXTIDR	0x2

#define EXTPMU_A53_MAX_STATES	8
#define EXTPMU_A53_MAX_WATCHES	24
#define EXTPMU_A53_MAX_NAME	64

/**
 * struct extpmu_a53_variable - an unsigned number in the firmware's memory
 * @address: its physical address, a multiple of @size
 * @size: 1, 2, 4 or 8 bytes
 */
struct extpmu_a53_variable {
	__u64 address;
	__u64 size;
};

/**
 * struct extpmu_a53_state - a condition under which a sample belongs to no task
 * @variable: what to test; with a size of 0, the sample's PC
 * @least: the least value for which the condition holds
 * @most: and the greatest
 */
struct extpmu_a53_state {
	struct extpmu_a53_variable variable;
	__u64 least, most;
};

/**
 * struct extpmu_a53_reads - what to read with each sample of firmware
 * @mapping: %EXTPMU_A53_UNCACHED or %EXTPMU_A53_CACHED
 * @task_source: one of EXTPMU_A53_TASK_*
 * @flags: %EXTPMU_A53_NAME_IS_POINTER and %EXTPMU_A53_WITH_CONTEXTIDR
 * @pointer_size: of the firmware's pointers, 4 or 8 bytes
 * @task_pointer: the physical address of the pointer to the running task's block
 * @pointer_bias: what to add to the firmware's pointers to get physical addresses
 * @name_offset: where the name, or the pointer to it, is in a task's block
 * @name_size: the most bytes that a name has; 0 reads no name
 * @state_count: how many of @states are used
 * @watch_count: how many of @watches are used
 * @other_mapping: a mask of the watches to read through the opposite of @mapping
 * @record_every: above 1, a53_pc puts a record only in each task's first sample and
 *	in one of so many others, which makes samples cheaper
 * @states: the first of these that holds takes the sample from the task
 * @watches: the variables to record
 */
struct extpmu_a53_reads {
	__u32 mapping, task_source, flags, pointer_size;
	__u64 task_pointer, pointer_bias;
	__u32 name_offset, name_size, state_count, watch_count;
	__u32 other_mapping, record_every;
	struct extpmu_a53_state states[EXTPMU_A53_MAX_STATES];
	struct extpmu_a53_variable watches[EXTPMU_A53_MAX_WATCHES];
};

/* The argument is the mapping that read() uses from now on. It starts as uncached. */
#define EXTPMU_A53_SET_MAPPING	_IO(0xa5, 0x30)
/* Returns a value for the "reads" term of an event, good until the file is closed. */
#define EXTPMU_A53_DEFINE_READS	_IOW(0xa5, 0x31, struct extpmu_a53_reads)

/* With a task source, a sample's TID is that of one of these threads. */
#define EXTPMU_A53_THREADS		10000000
#define EXTPMU_A53_TID(core, thread)	(((core) + 1) * EXTPMU_A53_THREADS + (thread))
#define EXTPMU_A53_THREAD_OF(tid)	((tid) % EXTPMU_A53_THREADS)

/* The task, its name or the state changed while the sample was taken. */
#define EXTPMU_A53_THREAD_SWITCHING	1
/* The task pointer is misaligned or points outside the firmware's memory. */
#define EXTPMU_A53_THREAD_UNKNOWN	2
/* The task pointer, or CONTEXTIDR, is 0. */
#define EXTPMU_A53_THREAD_NULL		3
/* The core slept and gave no PC, and so no CONTEXTIDR. */
#define EXTPMU_A53_THREAD_ASLEEP	4
#define EXTPMU_A53_THREAD_STATE(n)	(10 + (n))
/* Each new pair of a block and a name gets the next number from here. */
#define EXTPMU_A53_THREAD_FIRST_TASK	100

/* The core gave a PC, so that the other flags and @contextidr are known. */
#define EXTPMU_A53_RECORD_HAS_PC	0x1
/* It was in Secure state, whose cached data Linux cannot see. */
#define EXTPMU_A53_RECORD_SECURE	0x2
/* It was at that exception level. With neither flag, it was at EL0 or EL1. */
#define EXTPMU_A53_RECORD_EL2		0x4
#define EXTPMU_A53_RECORD_EL3		0x8

/**
 * struct extpmu_a53_record - the start of the raw data of a sample with reads
 * @task: the task pointer as the firmware wrote it, or CONTEXTIDR
 * @contextidr: CONTEXTIDR if it was asked for, else 0
 * @flags: EXTPMU_A53_RECORD_*
 * @watch_count: how many __u64 values follow, each extended with zeros
 * @name_length: how many bytes of name follow those, with no NUL. They can be anything.
 *
 * perf aligns raw data to 4 bytes only.
 */
struct extpmu_a53_record {
	__u64 task;
	__u32 contextidr;
	__u16 flags;
	__u8 watch_count, name_length;
};

/*
 * With the term "stack", each sample halts the core and copies up to so many bytes of its
 * stack. The term "stack_load" is the limit for when the core must load them itself.
 */
#define EXTPMU_A53_CONFIG1_STACKS	0xffffffff00000000ULL
#define EXTPMU_A53_MAX_STACK		8192
#define EXTPMU_A53_DEFAULT_STACK_LOAD	512

/* The core was halted. Without this flag it was asleep, and the other fields are 0. */
#define EXTPMU_A53_STACK_HALTED		0x1
/* It had to load its stack itself, since Linux's view may be stale. */
#define EXTPMU_A53_STACK_LOADED		0x2

/**
 * struct extpmu_a53_stack - the end of the raw data of a sample with a stack
 * @sp: the core's stack pointer
 * @x29: its frame pointer
 * @x30: its link register
 * @flags: EXTPMU_A53_STACK_*
 * @size: how many @bytes there are. There are none outside the firmware's memory.
 * @bytes: the stack, from @sp up
 *
 * It follows a struct extpmu_a53_record with its values and name, padded to a multiple of
 * 8 bytes. That record is empty if the event has no reads.
 */
struct extpmu_a53_stack {
	__u64 sp, x29, x30;
	__u32 flags, size;
	__u8 bytes[];
};

#endif
