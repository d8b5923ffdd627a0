// SPDX-License-Identifier: GPL-2.0
/* Firmware that copies its code to several places, and spends the same time in each. */

#define TASK_ADDRESS	0x70400000
#define IN(name)	__attribute__((noipa, section(name)))
#define SPIN()		asm volatile("mov x9, #1000; 1: subs x9, x9, #1; b.ne 1b" : : : "x9", "cc")

#ifdef TASK

void task(void)
{
	SPIN();
}

#else

asm(".pushsection .text.start, \"ax\"\n"
	".global _start; _start: mov x0, #0x70f00000; mov sp, x0; b main\n"
	".section .vectors, \"ax\"\n"
	"label: mov x9, #1000; 1: subs x9, x9, #1; b.ne 1b; ret\n"
	".section .rodata\n"
	".balign 4; task_code: .incbin \"task.bin\"\n"
	".popsection");

void label(void);
extern const int task_code[], fast_load[], __load_start_one[];
int turns = 1;

IN(".fast") void on_chip(void)
{
	SPIN();
}

IN(".ramfunc") void among_data(void)
{
	SPIN();
}

IN(".one") void loaded(void)
{
	SPIN();
}

IN(".two") void never_loaded(void)
{
	SPIN();
}

static void (*copy(void *to, const int *from))(void)
{
	for (int i = 0; i < 4; i++)
		__atomic_store_n((int *)to + i, from[i], __ATOMIC_RELAXED);
	asm volatile("dsb sy; ic iallu; dsb sy; isb" : "+r"(to) : : "memory");
	return to;
}

int main(void)
{
	void (*fast)(void) = copy(on_chip, fast_load);
	void (*overlay)(void) = copy(loaded, __load_start_one);
	void (*task)(void) = copy((void *)TASK_ADDRESS, task_code);

	for (;; turns++) {
		fast();
		overlay();
		task();
		label();
		among_data();
	}
}

#endif
