/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions are read from their file, because memory may show a breakpoint. */
#ifndef EXTPMU_REGION_CODE_H
#define EXTPMU_REGION_CODE_H

#include <linux/fs.h>

#define REGION_X86_LONGEST 15

/* The file offsets from @start up to, but without, @end. */
struct region_span {
	loff_t start, end;
};

/* Return: whether the file has those bytes. */
static inline bool region_read_file(struct file *file, loff_t offset, void *to, size_t size)
{
	return offset >= 0 && kernel_read(file, to, size, &offset) == size;
}

/* elf.c */
bool region_is_native(struct file *file);
bool region_is_in_code(struct file *file, loff_t offset);
bool region_function_around(struct file *file, loff_t offset, struct region_span *function);

/* size-x86.c */
unsigned int region_size_with_operand(const u8 *code, unsigned int available);
unsigned int region_size_of_instruction(const u8 code[REGION_X86_LONGEST]);

/* sweep-x86.c */
#ifdef CONFIG_X86_64
struct region_span region_instruction_around(struct file *file, loff_t offset);
unsigned int region_find_branches_to(struct file *file, loff_t offset, loff_t *found,
				     unsigned int room);
#else
static inline struct region_span region_instruction_around(struct file *file, loff_t offset)
{
	return (struct region_span) { ALIGN_DOWN(offset, 4), ALIGN_DOWN(offset, 4) + 4 };
}

/* Only x86 needs them. Elsewhere the link register tells a branch from a return. */
static inline unsigned int region_find_branches_to(struct file *file, loff_t offset, loff_t *found,
						   unsigned int room)
{
	return 0;
}
#endif

#endif
