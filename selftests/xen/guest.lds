/* SPDX-License-Identifier: GPL-2.0 */
ENTRY(_start)

SECTIONS {
	/* Where Xen puts every guest's RAM. */
	. = 0x40000000;
	.text : { *(.text.start) *(.text*) }
	.rodata : { *(.rodata*) }
	stack_top = ALIGN(0x1000) + 0x1000;
	image_size = ABSOLUTE(stack_top) - 0x40000000;
	/DISCARD/ : { *(.eh_frame*) *(.note*) }
}
