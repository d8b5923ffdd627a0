// SPDX-License-Identifier: GPL-2.0
/* Passes for vmlinux and for a module. kernel_file_test.c knows its lines. */

const char license[] __attribute__((section(".modinfo"))) = "license=GPL";
int parameter __attribute__((section("__param"))) = 1;

static inline void poke(void)
{
	asm volatile("nop; nop");
}

void _stext(void)
{
	asm volatile("nop");
}

void stall(void)
{
	for (;;)
		poke();
}
