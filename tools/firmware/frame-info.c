// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/frame-info.h"

/* How the entry of a function begins in .debug_frame. */
struct described_code {
	__u64 start, size;
};

/*
 * The linker moves the entries of the functions that it discards to address 0, where they
 * would describe the code of firmware that starts there. libdw passes over an empty entry.
 */
static void erase_discarded(const struct image *image)
{
	const struct function *at_zero = image_function_at(image, 0);
	const struct elf_file *file = image_dwarf_file(image);
	Elf_Data section = elf_file_dwarf(file, "frame");
	struct described_code code;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off next = 0; section.d_size &&
	     !dwarf_next_cfi(file->header.e_ident, &section, false, next, &next, &entry);) {
		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (int)sizeof(code))
			continue;
		memcpy(&code, entry.fde.start, sizeof(code));
		if (!code.start && !(at_zero && at_zero->end == code.size))
			memset((void *)entry.fde.start, 0, sizeof(code));
	}
}

void frame_info_open(struct frame_info *info, const struct image *image)
{
	if (image->dwarf)
		erase_discarded(image);
	info->debug_frame = dwarf_getcfi(image->dwarf);
	info->eh_frame = dwarf_getcfi_elf(image->file.elf);
}

static void read_base(struct frame_rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op *steps;
	size_t count;

	if (dwarf_frame_cfa(frame, &steps, &count) || count != 1 || steps->atom != DW_OP_bregx ||
	    (Dwarf_Sword)steps->number2 != (__s32)steps->number2)
		return;
	rule->knows_sp = steps->number == STACK_POINTER;
	rule->knows_x29 = steps->number == FRAME_POINTER;
	rule->sp_offset = steps->number2;
	rule->x29_offset = steps->number2;
}

/* Return: whether the register is said to have had no value on entry. */
static bool read_whereabouts(struct whereabouts *found, Dwarf_Frame *frame, int reg)
{
	Dwarf_Op room[3], *steps;
	size_t count;

	if (dwarf_frame_register(frame, reg, room, &steps, &count))
		return false;
	if (!count) {
		found->in_register = !steps;
		return steps;
	}
	found->on_stack = steps[0].atom == DW_OP_call_frame_cfa &&
			  (count == 1 || (count == 2 && steps[1].atom == DW_OP_plus_uconst));
	found->offset = count == 2 ? steps[1].number : 0;
	return false;
}

bool frame_info_rule(struct frame_rule *rule, const struct frame_info *info, __u64 address)
{
	Dwarf_Frame *frame;
	bool is_interrupt;

	if (dwarf_cfi_addrframe(info->debug_frame, address, &frame) &&
	    dwarf_cfi_addrframe(info->eh_frame, address, &frame))
		return false;

	*rule = (struct frame_rule) {};
	if (dwarf_frame_info(frame, NULL, NULL, &is_interrupt) == LINK_REGISTER) {
		read_base(rule, frame);
		read_whereabouts(&rule->x29, frame, FRAME_POINTER);
		rule->is_outermost = read_whereabouts(&rule->x30, frame, LINK_REGISTER);
	}
	rule->is_outermost |= is_interrupt;
	free(frame);
	return true;
}

void frame_info_close(struct frame_info *info)
{
	dwarf_cfi_end(info->eh_frame);
}
