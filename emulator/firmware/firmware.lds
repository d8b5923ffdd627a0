/* SPDX-License-Identifier: GPL-2.0 */
/* LINK_ADDRESS comes from the command line. The load address never changes. */
ENTRY(_start)

SECTIONS {
	.text LINK_ADDRESS : AT(0x70000000) { *(.text.start) *(.text*) }
	.rodata : { *(.rodata*) }
	.note.gnu.build-id : { *(.note.gnu.build-id) }
	.data ALIGN(0x10000) : AT(ADDR(.data) - LINK_ADDRESS + 0x70000000) { *(.data*) *(.got*) }
	.bss ALIGN(0x10000) : AT(ADDR(.bss) - LINK_ADDRESS + 0x70000000) {
		bss_start = .;
		*(.bss*) *(COMMON)
		/* The stack. */
		. = ALIGN(16) + 0x4000;
		bss_end = .;
	}
	/DISCARD/ : { *(.eh_frame*) *(.note.gnu.property) }
}
