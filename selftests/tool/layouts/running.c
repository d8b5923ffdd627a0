// SPDX-License-Identifier: GPL-2.0
/* Firmware that copies its code to several places, and spends the same time in each. */

#define TASK_ADDRESS	0x70400000
#define IN(name)	__attribute__((noipa, section(name)))

static inline __attribute__((always_inline)) void spin(void)
{
	asm volatile("mov x9, #1000; 1: subs x9, x9, #1; b.ne 1b" : : : "x9", "cc");
}

#ifdef TASK

void task(void)
{
	spin();
}

#else

asm(".pushsection .text.start, \"ax\"\n"
	".global _start; _start: mov x0, #0x70f00000; mov sp, x0; b main\n"
	".section .vectors, \"ax\"\n"
	"label: mov x9, #1000; 1: subs x9, x9, #1; b.ne 1b; ret\n"
	".section .rodata\n"
	".balign 4; task_code: .incbin \"task.bin\"\n"
	".popsection");

#define ADDRESS_OF(symbol) ({ void *at; asm("ldr %0, =" symbol : "=r"(at)); at; })

int turns = 1;

IN(".fast") void on_chip(void)
{
	spin();
}

IN(".ramfunc") void among_data(void)
{
	spin();
}

IN(".one") void loaded(void)
{
	spin();
}

IN(".two") void never_loaded(void)
{
	spin();
}

static void *copy(void *to, const int *from)
{
	for (int i = 0; i < 4; i++)
		__atomic_store_n((int *)to + i, from[i], __ATOMIC_RELAXED);
	asm volatile("dsb sy; ic iallu; dsb sy; isb" : "+r"(to) : : "memory");
	return to;
}

int main(void)
{
	void (*fast)(void);
	void (*overlay)(void);
	void (*task)(void);
	void (*label)(void);

	fast = copy(on_chip, ADDRESS_OF("fast_load"));
	overlay = copy(loaded, ADDRESS_OF("__load_start_one"));
	task = copy((void *)TASK_ADDRESS, ADDRESS_OF("task_code"));
	label = ADDRESS_OF("label");
	for (;; turns++) {
		fast();
		overlay();
		task();
		label();
		among_data();
	}
}

#endif
