// SPDX-License-Identifier: GPL-2.0
/* The tutorial's firmware: a 1 kHz control loop that smooths 256 inputs. */

#include <stdint.h>

#define RATE_HZ		1000
#define CHANNELS	256
#define WINDOW		256

/* The ZynqMP's interrupt controller, and the interrupt of each core's virtual timer. */
#define GICD_ISENABLER	0xf9010100
#define GICC_CTLR	0xf9020000
#define GICC_PMR	0xf9020004
#define TIMER_IRQ	27

struct channel {
	int history[WINDOW];
	unsigned int oldest;
	int sum;
	int output;
};

struct channel channels[CHANNELS];

asm(".global _start\n"
"_start:	ldr	x0, =0x70f00000\n"
"	mov	sp, x0\n"
"	b	main\n");

/* Stands in for a converter that is read bit by bit. */
int read_input(void)
{
	static uint32_t noise = 1;

	for (int bit = 0; bit < 24; bit++)
		noise = (noise >> 1) ^ (noise & 1 ? 0xedb88320 : 0);
	return noise & 0xfff;
}

int average(struct channel *channel, int input)
{
	channel->history[channel->oldest] = input;
	channel->oldest = (channel->oldest + 1) % WINDOW;

	channel->sum = 0;
	for (int i = 0; i < WINDOW; i++)
		channel->sum += channel->history[i];
	return channel->sum / WINDOW;
}

/* The timer's interrupt is never taken. It only ends the WFI. */
void idle(uint64_t until)
{
	asm volatile("msr cntv_cval_el0, %0; isb; wfi" : : "r"(until));
}

static void write_register(uintptr_t address, uint32_t value)
{
	asm volatile("str %w0, [%1]" : : "r"(value), "r"(address));
}

int main(void)
{
	uint64_t ticks_per_second, next;

	write_register(GICD_ISENABLER, 1 << TIMER_IRQ);
	write_register(GICC_PMR, 0xff);
	write_register(GICC_CTLR, 1);
	asm volatile("msr cntv_ctl_el0, %0" : : "r"(1UL));
	asm volatile("mrs %0, cntfrq_el0" : "=r"(ticks_per_second));
	asm volatile("mrs %0, cntvct_el0" : "=r"(next));

	for (;;) {
		for (int i = 0; i < CHANNELS; i++)
			channels[i].output = average(&channels[i], read_input());
		next += ticks_per_second / RATE_HZ;
		idle(next);
	}
}
